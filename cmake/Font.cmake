# Pictures are lettered in DejaVu Sans. It is compiled in whole, with the licence text that it
# holds, so that they look the same on every machine. deps::font provides "font_bytes.inc".

find_file(HEADRACE_FONT DejaVuSans.ttf
  PATHS /usr/share/fonts /usr/local/share/fonts $ENV{HOME}/Library/Fonts
  PATH_SUFFIXES truetype/dejavu share/fonts/truetype/dejavu dejavu dejavu-sans-fonts truetype TTF)
set(font_file ${HEADRACE_FONT})
if(NOT font_file)
  message(STATUS "DejaVuSans.ttf (Debian's fonts-dejavu-core) is not installed; downloading it")
  FetchContent_Declare(dejavu
    URL https://github.com/dejavu-fonts/dejavu-fonts/releases/download/version_2_37/dejavu-fonts-ttf-2.37.tar.bz2
    URL_HASH SHA256=fa9ca4d13871dd122f61258a80d01751d603b4d3ee14095d65453b4e846e17d7)
  FetchContent_MakeAvailable(dejavu)
  set(font_file ${dejavu_SOURCE_DIR}/ttf/DejaVuSans.ttf)
endif()

set(font_folder ${PROJECT_BINARY_DIR}/font)
if(${font_file} IS_NEWER_THAN ${font_folder}/font_bytes.inc)  # Also true if that is missing.
  file(READ ${font_file} font_hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" font_escapes "${font_hex}")
  file(WRITE ${font_folder}/font_bytes.inc "\"${font_escapes}\"\n")
endif()
add_library(deps::font INTERFACE IMPORTED)
target_include_directories(deps::font INTERFACE ${font_folder})
