#pragma once

#include <gmock/gmock.h>

/// Expects `statement` to throw an `Error` whose message holds `text`.
#define EXPECT_ERROR(statement, Error, text) \
  EXPECT_THAT([&] { statement; }, ::testing::ThrowsMessage<Error>(::testing::HasSubstr(text)))
