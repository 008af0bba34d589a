#include "config/document.hpp"

#include <gtest/gtest.h>

#include "support/expect_error.hpp"

namespace headrace::config {
namespace {

NodePtr parsed(std::string_view text) { return parse_yaml(text, "a.yaml"); }

TEST(Document, KeepsOrderLinesAndQuoting) {
  const NodePtr root = parsed("b: 1\n# note\na:\n  - '2'\n  - {c: ~}\n---\n");
  ASSERT_EQ(root->entries.size(), 2);
  EXPECT_EQ(root->entries[1].place.text(), "'a.yaml', line 3");
  const auto& items = root->at("a", "").items;
  EXPECT_TRUE(items.at(0)->is_string);
  EXPECT_FALSE(root->at("b", "").is_string);
  EXPECT_TRUE(items.at(1)->at("c", "").is_null());
  EXPECT_EQ(items.at(1)->place.line, 5);
  EXPECT_TRUE(parsed("# nothing")->is_null());
}

TEST(Document, SharesAliasesAndMergesWithOwnKeysWinning) {
  const NodePtr root = parsed("a: &a {p: 1, q: 2}\nb: *a\nc: {<<: [*a, {p: 7, r: 4}], q: 3}");
  EXPECT_EQ(root->find("a"), root->find("b"));
  std::string merged;
  for (const Entry& entry : root->at("c", "").entries) merged += entry.key + entry.value->text;
  EXPECT_EQ(merged, "q3p1r4");
}

TEST(Document, ReadsTextHoweverItWasSaved) {
  std::string utf16 = "\xFF\xFE";
  for (const char letter : std::string_view("a: 1\r\nb: caf\xE9\r\n")) utf16 += {letter, '\0'};
  for (const std::string& text : std::vector<std::string>{
           "a: 1\r\nb: café\r\n", "\uFEFFa: 1\nb: café", "a: 1\rb: caf\xE9\r", utf16}) {
    const NodePtr root = parsed(text);
    EXPECT_EQ(root->at("a", "").text, "1");
    EXPECT_EQ(root->at("b", "").text, "café");
    EXPECT_EQ(root->at("b", "").place.line, 2);
  }
}

TEST(Document, NamesTheLineOfEachFault) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"a: 1\nb: 2\na: 3", "'a.yaml', line 3: the key 'a' is given twice, first on line 1"},
           {"a:\n\tb: 1", "line 2: YAML is indented with spaces"},
           {"a:\u00A01\nb: 2", "a no-break space"},
           {"a: [1, 2\nb: 3", "starts on line 1"},
           {"a: 1\nb: \x01", "line 2: this is not valid YAML"},
           {"a: 1\n---\nb: 2", "line 3: a second document"},
           {"a: &a 1\nb: &a [*a]", "line 2: the alias 'a' needs an anchor"},
           {"a: !include b.yaml", "the tag '!include' is not supported"},
           {"[1, 2]: 3", "a key needs text"},
           {"<<: 3", "'<<' needs a mapping"}}) {
    const std::string_view bytes = text;
    EXPECT_ERROR(parsed(bytes), InvalidInput, message);
  }
}

TEST(Document, LimitsNestingAndAliases) {
  const auto nested = [](int depth, const std::string& inner) {
    return std::string(depth, '[') + inner + std::string(depth, ']');
  };
  EXPECT_TRUE(parsed(nested(max_depth, "1"))->is_list());
  EXPECT_ERROR(parsed(nested(100'000, "")), InvalidInput, "nested more than 200");
  EXPECT_ERROR(parsed("- &a " + nested(150, "") + "\n- " + nested(150, "*a")), InvalidInput,
               "line 2: lists and mappings are nested");
  std::string doubling = "- &a0 [1]\n";
  for (int i = 1; i < 70; ++i) doubling += fmt::format("- &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_ERROR(parsed(doubling), InvalidInput, "aliases would add more than");
}

TEST(Document, SuggestsOnlyNearWords) {
  const std::string_view known[] = {"center", "radius", "channel_2d"};
  EXPECT_EQ(suggestion("centre", known), "did you mean 'center'?");
  EXPECT_EQ(suggestion("Channel2D", known), "did you mean 'channel_2d'?");
  EXPECT_EQ(suggestion("r", known), "the choices are center, radius, channel_2d");
}

}  // namespace
}  // namespace headrace::config
