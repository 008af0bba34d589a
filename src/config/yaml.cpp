// Builds a document from libyaml's events, without recursion.

#include <algorithm>
#include <map>
#include <new>
#include <optional>

#include <yaml.h>

#include "base/text.hpp"
#include "config/document.hpp"

namespace headrace::config {
namespace {

std::string_view view_of(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

/// libyaml's parser, and the event that it last gave.
class Events {
 public:
  Events(std::string_view text, std::shared_ptr<const std::string> source)
      : text_(text), source_(std::move(source)) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(text.data()),
                                 text.size());
  }
  ~Events() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;

  const yaml_event_t& next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) throw_problem();
    return event_;
  }

  bool have_ended() const { return event_.type == YAML_STREAM_END_EVENT; }
  Place place() const { return {source_, event_.start_mark.line + 1}; }

 private:
  [[noreturn]] void throw_problem() const {
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    Place place{source_, parser_.problem_mark.line + 1};
    if (parser_.error == YAML_READER_ERROR) {
      place.line = 1 + std::ranges::count(text_.substr(0, parser_.problem_offset), '\n');
    }
    std::string_view line = text_;
    for (std::size_t i = 1; i < place.line; ++i) line.remove_prefix(line.find('\n') + 1);
    line = line.substr(0, line.find('\n'));
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    if (line.starts_with('\t')) place.fail("YAML is indented with spaces, not tabs");
    const bool has_pasted_space = text_.find(":\u00A0") != std::string_view::npos;
    const char* hint =
        has_pasted_space ? "; a colon in the file has a no-break space after it" : "";
    if (parser_.context == nullptr)
      place.fail("this is not valid YAML: {}{}", parser_.problem, hint);
    place.fail("this is not valid YAML: {} {} that starts on line {}{}", parser_.problem,
               parser_.context, parser_.context_mark.line + 1, hint);
  }

  std::string_view text_;
  std::shared_ptr<const std::string> source_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

class Composer {
 public:
  explicit Composer(Events& events) : events_(events) {}

  NodePtr compose() && {
    while (!events_.have_ended()) take(events_.next());
    if (root_) return root_;
    return std::make_shared<Node>(Node{.place = {events_.place().source}});
  }

 private:
  /// A finished node, with the size and depth that it would have with its aliases expanded.
  struct Value {
    NodePtr node;
    std::size_t size = 1;
    int depth = 0;
  };

  /// A list or a mapping whose end is still to come.
  struct Open {
    Node node;
    std::string anchor;
    std::size_t size = 1;
    int depth = 1;
    /// A mapping's key whose value has not come yet.
    std::optional<Entry> key{};
    std::map<std::string, std::size_t> key_lines{};
    std::vector<NodePtr> merged{};
  };

  void take(const yaml_event_t& event) {
    switch (event.type) {
      case YAML_SCALAR_EVENT:
        take_scalar(event);
        break;
      case YAML_ALIAS_EVENT:
        take_alias(view_of(event.data.alias.anchor));
        break;
      case YAML_SEQUENCE_START_EVENT:
        check_tag(event.data.sequence_start.tag, YAML_SEQ_TAG);
        open(Node::Kind::list, event.data.sequence_start.anchor);
        break;
      case YAML_MAPPING_START_EVENT:
        check_tag(event.data.mapping_start.tag, YAML_MAP_TAG);
        open(Node::Kind::mapping, event.data.mapping_start.anchor);
        break;
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT:
        close();
        break;
      default:
        break;
    }
  }

  void check_tag(const yaml_char_t* tag, std::string_view allowed) const {
    if (tag == nullptr || view_of(tag) == allowed) return;
    events_.place().fail("the tag {} is not supported; remove it", excerpt(view_of(tag)));
  }

  void check_depth(int more) const {
    if (std::ssize(open_) + more <= max_depth) return;
    events_.place().fail("lists and mappings are nested more than {} deep", max_depth);
  }

  void take_scalar(const yaml_event_t& event) {
    const auto& scalar = event.data.scalar;
    check_tag(scalar.tag, YAML_STR_TAG);
    Node node{.place = events_.place(),
              .text = {reinterpret_cast<const char*>(scalar.value), scalar.length},
              .is_string = scalar.style != YAML_PLAIN_SCALAR_STYLE || scalar.tag != nullptr};
    add({std::make_shared<Node>(std::move(node)), 1 + scalar.length / 16}, view_of(scalar.anchor));
  }

  void take_alias(std::string_view anchor) {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      events_.place().fail("the alias {} needs an anchor on a value that ends before it",
                           excerpt(anchor));
    }
    growth_ += found->second.size;
    if (growth_ > max_alias_growth) {
      events_.place().fail("aliases would add more than {} values to the file", max_alias_growth);
    }
    check_depth(found->second.depth);
    add(found->second, "");
  }

  void open(Node::Kind kind, const yaml_char_t* anchor) {
    check_depth(1);
    open_.push_back({{.kind = kind, .place = events_.place()}, std::string(view_of(anchor))});
    anchors_.erase(open_.back().anchor);  // A nested alias must not find an older anchor.
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    for (const NodePtr& merged : done.merged) {
      for (const Entry& entry : merged->as_mapping("'<<'")) {
        if (done.key_lines.emplace(entry.key, 0).second) done.node.entries.push_back(entry);
      }
    }
    add({std::make_shared<Node>(std::move(done.node)), done.size, done.depth}, done.anchor);
  }

  void add(const Value& value, std::string_view anchor) {
    if (!anchor.empty()) anchors_[std::string(anchor)] = value;
    if (open_.empty()) {
      if (value.node->is_null()) return;  // As after a last "---".
      if (root_) value.node->place.fail("a second document starts here; a file holds only one");
      root_ = value.node;
      return;
    }
    Open& parent = open_.back();
    parent.size += value.size;
    parent.depth = std::max(parent.depth, value.depth + 1);
    if (parent.node.is_list()) {
      parent.node.items.push_back(value.node);
    } else {
      add_to_mapping(parent, value.node);
    }
  }

  void add_to_mapping(Open& mapping, const NodePtr& node) const {
    if (!mapping.key) {
      if (!node->is_scalar()) node->refuse("a key", "text");
      const Place place = events_.place();
      if (const auto [first, is_new] = mapping.key_lines.emplace(node->text, place.line); !is_new) {
        place.fail("the key {} is given twice, first on line {}", excerpt(node->text),
                   first->second);
      }
      mapping.key = Entry{node->text, place, nullptr, node->is_string};
      return;
    }
    Entry entry = *std::exchange(mapping.key, std::nullopt);
    if (entry.key == "<<" && !entry.key_is_string) {
      mapping.merged = node->is_list() ? node->items : std::vector{node};
    } else {
      entry.value = node;
      mapping.node.entries.push_back(std::move(entry));
    }
  }

  Events& events_;
  std::vector<Open> open_;
  std::map<std::string, Value, std::less<>> anchors_;
  std::size_t growth_ = 0;
  NodePtr root_;
};

std::string_view leading_comments(std::string_view text) {
  text = without_byte_order_mark(text);
  std::size_t at = text.find_first_not_of(" \t\r\n");
  while (at < text.size() && text[at] == '#') {
    at = text.find_first_not_of(" \t\r\n", text.find_first_of("\r\n", at));
  }
  return text.substr(0, at);
}

NodePtr compose(std::unique_ptr<Stream> stream, const std::filesystem::path& path,
                std::string* header = nullptr) {
  const auto source = std::make_shared<const std::string>(quoted_path(path));
  Input input = without_utf16({std::move(stream), *source});
  const std::string_view bytes = input.take(max_file_size + 1);
  if (bytes.size() > max_file_size) {
    fail("{}: a YAML file may hold at most {} MiB", *source, max_file_size >> 20);
  }
  const std::string text = to_utf8(bytes);
  if (header != nullptr) *header = leading_comments(text);
  Events events(text, source);
  return Composer(events).compose();
}

}  // namespace

NodePtr parse_yaml(std::string_view bytes, const std::filesystem::path& path) {
  return compose(memory_stream(bytes), path);
}

NodePtr read_yaml(const std::filesystem::path& path, std::string* header) {
  return compose(file_stream(path), path, header);
}

}  // namespace headrace::config
