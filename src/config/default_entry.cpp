#include <algorithm>

#include "base/text.hpp"
#include "config/defaults.hpp"

namespace headrace::config {
namespace {

std::string replaced(std::string_view text, std::string_view old, std::string_view with) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(old)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(with);
    text.remove_prefix(at + old.size());
  }
  return result.append(text);
}

}  // namespace

std::string DefaultsEntry::group_path() const {
  return group.starts_with('/') ? group.substr(1) : joined(outer_group, group, '/');
}

std::string DefaultsEntry::final_package(const std::optional<std::string>& header) const {
  const std::string usual = replaced(group_path(), "/", ".");
  std::string own = replaced(group.substr(group.starts_with('/') ? 1 : 0), "/", ".");
  if (header) own = "_global_." + replaced(*header, "_group_", usual);
  if (package) own = *package == "_here_" ? "" : replaced(*package, "_group_", "_global_." + usual);
  const std::string whole = joined(outer_package, own);
  const std::size_t global = whole.rfind("_global_");
  return global == std::string::npos ? whole : whole.substr(std::min(global + 9, whole.size()));
}

std::string DefaultsEntry::key() const {
  std::string path = group_path();
  const std::string where = final_package();
  if (where == replaced(path, "/", ".")) return path;
  return path + '@' + (where.empty() ? "_global_" : where);
}

void DefaultsEntry::name_config(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  group = slash == 0 ? "/" : group_of(path);
  option = text_value(path.substr(slash + 1), place);
  is_choice = false;
}

DefaultsEntry read_default(const Value& item) {
  DefaultsEntry entry{.is_choice = item.members.size() == 1, .place = item.place};
  if (!entry.is_choice && item.kind != Kind::text) {
    item.place.fail("an entry of 'defaults' is a config's name, or one 'group: option'");
  }
  std::string name = entry.is_choice ? item.members[0].key : item.text;
  for (std::size_t space = 0; entry.is_choice && (space = name.find(' ')) != std::string::npos;) {
    const std::string word = name.substr(0, space);
    if (word != "optional" && word != "override" && !word.empty()) {
      item.place.fail("{} is neither 'optional' nor 'override'", excerpt(word));
    }
    entry.is_optional |= word == "optional";
    entry.is_override |= word == "override";
    name.erase(0, space + 1);
  }
  if (const std::size_t at = name.find('@'); at != std::string::npos) {
    entry.package = name.substr(at + 1);
    name.resize(at);
  }
  if (entry.is_choice) {
    entry.group = name;
    entry.option = item.members[0].value;
  } else {
    entry.name_config(name);
    entry.is_self = name == "_self_";
    if (entry.is_self && entry.package) item.place.fail("_self_ takes no '@'");
  }
  return entry;
}

}  // namespace headrace::config
