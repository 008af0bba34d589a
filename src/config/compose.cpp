// The public interface: Config, and the steps from files to one.

#include <algorithm>

#include <fmt/ranges.h>

#include "config/defaults.hpp"
#include "config/merge.hpp"
#include "config/resolve.hpp"
#include "config/schema.hpp"

namespace headrace::config {
namespace {

namespace fs = std::filesystem;

Config finished(Value written, const fs::path& folder) {
  Value result = resolved(written);
  return Config(std::make_shared<const Config::Tree>(Config::Tree{
      std::move(written), std::move(result), fs::absolute(folder.empty() ? "." : folder)}));
}

void force(Value& root, const std::string& key, Value value) {
  const Place place = value.place;
  apply(root, {Override::Action::force, key, {}, {std::move(value)}, false, place});
}

/// The few of Hydra's own settings that a config may refer to.
void describe_job(Value& root, const std::string& name, const std::vector<Override>& overrides,
                  Value choices, std::optional<std::size_t> job) {
  if (const Value* hydra = root.child("hydra")) {
    if (const Value* paths = hydra->child("searchpath"); paths && !paths->items.empty()) {
      paths->place.fail("hydra.searchpath is not supported; put the groups beside the config");
    }
    const Value* sweeper = hydra->child("sweeper");
    if (const Value* swept = sweeper ? sweeper->child("params") : nullptr) {
      swept->place.fail("hydra.sweeper.params is not supported; sweep with overrides");
    }
  }
  std::vector<std::string> words;
  for (const Override& each : overrides) {
    if (!each.values.empty()) words.push_back(each.key + '=' + python_text(each.values[0]));
  }
  std::ranges::sort(words);
  const Place& place = root.place;
  choices.place = place;
  if (!target_of(root, "hydra.job.name")) force(root, "hydra.job.name", text_value(name, place));
  force(root, "hydra.job.num", {Kind::integer, place, static_cast<std::int64_t>(job.value_or(0))});
  force(root, "hydra.job.override_dirname",
        text_value(fmt::to_string(fmt::join(words, ",")), place));
  force(root, "hydra.runtime.cwd", text_value(fs::current_path(), place));
  force(root, "hydra.runtime.choices", std::move(choices));
}

Config compose_job(const fs::path& folder, std::string_view name, const ComposeOptions& options,
                   const std::vector<Override>& overrides, std::optional<std::size_t> job) {
  Selection selection = select_pieces({folder, options.store}, std::string(name), overrides);
  Value root{Kind::mapping, selection.pieces.back().place};
  for (Value& piece : selection.pieces) merge(root, std::move(piece));
  for (const Override& change : selection.changes) {
    if (change.package) change.place.fail("'{}' is no group, so it takes no '@'", change.key);
    apply(root, change);
  }
  describe_job(root, options.job_name.empty() ? without_extension(name) : options.job_name,
               overrides, std::move(selection.choices), job);
  if (Value* output = root.child("network_dir"); job && output && output->kind == Kind::text) {
    output->text = fs::path(output->text) / std::to_string(*job);
  }
  return finished(std::move(root), folder);
}

Value scalar_as(Kind kind, const Value& value, const std::string& key) {
  if (value.kind == Kind::missing) value.place.fail("'{}' is missing; give it a value", key);
  return conformed(value, std::make_shared<Type>(Type{kind}), key);
}

}  // namespace

Config::Config(std::shared_ptr<const Tree> tree)
    : tree_(std::move(tree)), value_(&tree_->resolved) {}

Config Config::from_yaml(std::string_view yaml, const fs::path& folder) {
  return finished(value_of(*parse_yaml(yaml, "<config>")), folder);
}

Config Config::part(const Value& value, std::string_view key) const {
  Config inner = *this;
  inner.value_ = &value;
  inner.key_ = joined(key_, key);
  return inner;
}

Kind Config::kind() const { return value_->kind; }

std::optional<Config> Config::find(std::string_view key) const {
  const Value* at = value_;
  for (const std::string& name : split_key(key)) {
    at = at->child(name);
    if (at == nullptr) return std::nullopt;
  }
  return part(*at, key);
}

Config Config::operator[](std::string_view key) const {
  Config at = *this;
  for (const std::string& name : split_key(key)) {
    const Value* next = at.value_->child(name);
    if (next == nullptr) {
      fail("the config has no key '{}'; {}", joined(at.key_, name), at.value_->hint_for(name));
    }
    at = at.part(*next, name);
  }
  return at;
}

std::vector<Config::Key> Config::keys() const {
  std::vector<Key> all;
  all.reserve(value_->members.size());
  for (const Member& member : value_->members) {
    all.push_back(member.key_is_integer ? Key(*parse_integer(member.key)) : Key(member.key));
  }
  return all;
}

std::vector<Config> Config::values() const {
  std::vector<Config> all;
  all.reserve(value_->items.size() + value_->members.size());
  for (const Value& item : value_->items) all.push_back(part(item, std::to_string(all.size())));
  for (const Member& member : value_->members) all.push_back(part(member.value, member.key));
  return all;
}

bool Config::as_bool() const { return scalar_as(Kind::boolean, *value_, key_).integer != 0; }
std::int64_t Config::as_integer() const { return scalar_as(Kind::integer, *value_, key_).integer; }
double Config::as_real() const { return scalar_as(Kind::real, *value_, key_).real; }
std::string Config::as_text() const { return scalar_as(Kind::text, *value_, key_).text; }

Config Config::with_value(std::string_view key, std::string_view yaml) const {
  Value root = tree_->written;
  const Place place{std::make_shared<const std::string>("an assignment"), 0};
  // Clearing it first has a mapping replaced, not merged.
  apply(root, {.key = std::string(key), .values = {{Kind::missing, place}}, .place = place});
  force(root, std::string(key), value_of(*parse_yaml(yaml, "<assignment>")));
  return finished(std::move(root), tree_->folder);
}

const fs::path& Config::folder() const { return tree_->folder; }
std::string Config::to_yaml() const { return yaml_text(*value_); }
std::string Config::to_json() const { return json_text(*value_); }

Config compose(const fs::path& folder, std::string_view name, const ComposeOptions& options) {
  std::vector<Override> overrides;
  for (const std::string& text : options.overrides) {
    const Override& parsed = overrides.emplace_back(parse_override(text));
    if (parsed.is_sweep) {
      parsed.place.fail(
          "it is a sweep, which needs --multirun; a list is written as [a,b], and "
          "text with commas as \"key='a,b'\"");
    }
  }
  return compose_job(folder, name, options, overrides, std::nullopt);
}

std::vector<Config> sweep(const fs::path& folder, std::string_view name,
                          const ComposeOptions& options) {
  std::vector<Override> overrides;
  std::vector<std::vector<Value>> alternatives;
  std::size_t count = 1;
  for (const std::string& text : options.overrides) {
    Override& parsed = overrides.emplace_back(parse_override(text));
    count *= std::max<std::size_t>(alternatives.emplace_back(parsed.values).size(), 1);
    if (count > max_jobs) parsed.place.fail("a sweep may have at most {} jobs", max_jobs);
  }
  std::vector<Config> jobs;
  for (std::size_t job = 0; job < count; ++job) {
    for (std::size_t i = overrides.size(), rest = job; i-- > 0;) {
      if (alternatives[i].empty()) continue;
      overrides[i].values = {alternatives[i][rest % alternatives[i].size()]};
      rest /= alternatives[i].size();
    }
    jobs.push_back(compose_job(folder, name, options, overrides, job));
  }
  return jobs;
}

std::vector<Group> groups(const fs::path& folder, const Store& store) {
  return Repository(folder, store).groups();
}

std::string to_text(const std::vector<Group>& groups) {
  std::string text;
  for (const Group& group : groups) {
    text += fmt::format("{}: {}\n", group.name.empty() ? "(top level)" : group.name,
                        fmt::join(group.options, ", "));
  }
  return text;
}

}  // namespace headrace::config
