#include "sim/input/yaml_parser.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <sstream>
#include <unordered_map>
#include <utility>

#include "sim/input/mistakes.hpp"
#include "sim/input/text.hpp"

namespace brokersim {
namespace {

/// What a copy of a value costs.
struct Weight {
  std::size_t nodes = 0;
  std::size_t bytes = 0;
  std::size_t depth = 0;
};

Weight weight_of(const YamlNode& node) {
  Weight sum{1, node.text.size() + node.key.size(), 1};
  for (const YamlNode& child : node.children) {
    const Weight part = weight_of(child);
    sum = {sum.nodes + part.nodes, sum.bytes + part.bytes, std::max(sum.depth, part.depth + 1)};
  }
  return sum;
}

enum class Input : std::uint8_t { file, value, foreign_file };

/// Builds the tree from the parser's events. yaml-cpp's own tree would hide repeated keys and let
/// aliases form cycles.
class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(std::string_view text, Origin source, Input input)
      : text_(text),
        source_(std::move(source)),
        has_lines_(input != Input::value),
        is_foreign_(input == Input::foreign_file) {}

  std::vector<YamlNode> finish() {
    mistakes_.throw_if_any();
    return std::move(roots_);
  }

  [[nodiscard]] Origin origin_of(const YAML::Mark& mark) const {
    return has_lines_ ? Origin{source_.source, mark.line + 1, mark.column + 1} : source_;
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // yaml-cpp finds no end of empty documents at a stray comma.
    if (std::exchange(document_offset_, mark.pos) == mark.pos)
      throw InputError(source_, "not valid YAML", "remove the stray , or ---");
    if (!is_foreign_) ++documents_;
    anchors_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (documents_ > 1) return;
    YamlNode node{.origin = origin_of(mark)};
    if (!open_.empty() && open_.back().key) {
      // The parser's mark is that of whatever comes next.
      node.origin = open_.back().key->origin;
      node.text = comment_between(last_scalar_offset_, static_cast<std::size_t>(mark.pos));
    }
    admit(node);
    complete(std::move(node), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    YamlNode node{.kind = YamlNode::Kind::scalar, .text = value, .origin = origin_of(mark)};
    node.quoted = tag == "!" || tag == "tag:yaml.org,2002:str";
    last_scalar_offset_ = std::min(static_cast<std::size_t>(mark.pos), text_.size());
    check_tag(tag, node.origin);
    check_quote_is_closed(node);
    if (find_invalid_utf8(value) != std::string_view::npos) {
      mistakes_.add(node.origin, "an escape here gives no printable text", "remove it");
    }
    admit(node);
    complete(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto target = anchors_.find(anchor);
    if (target == anchors_.end()) {
      throw InputError(origin_of(mark), "this alias is inside the value that it names",
                       "a value cannot contain itself");
    }
    charge(weight_of(target->second), origin_of(mark));
    complete(target->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open({.kind = YamlNode::Kind::list, .origin = origin_of(mark)}, tag, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open({.kind = YamlNode::Kind::map, .origin = origin_of(mark)}, tag, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Collection {
    YamlNode node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    /// A key that waits for its value.
    std::optional<YamlNode> key;
    std::map<std::string, int> line_of_key;
    std::vector<YamlNode> merged;
  };

  [[nodiscard]] std::string comment_between(std::size_t key_offset, std::size_t next_offset) const {
    std::string_view line = text_.substr(key_offset);
    if (next_offset > key_offset) line = line.substr(0, next_offset - key_offset);
    line = line.substr(0, line.find('\n'));
    const std::size_t start = line.find(" #");
    return start == std::string_view::npos ? "" : std::string(trimmed(line.substr(start)));
  }

  void check_tag(const std::string& tag, const Origin& origin) {
    if (is_foreign_ || tag.size() <= 1 || tag.starts_with("tag:yaml.org,2002:")) return;
    mistakes_.add(origin, fmt::format("{} is read as a YAML tag", in_quotes(tag)),
                  "put text that begins with ! in quotes");
  }

  /// yaml-cpp lets an open quote swallow the rest of the file.
  void check_quote_is_closed(const YamlNode& node) {
    const std::string_view rest = text_.substr(last_scalar_offset_);
    if (!node.quoted || rest.empty() || (rest[0] != '"' && rest[0] != '\'')) return;
    if (rest.find(rest[0], 1) != std::string_view::npos) return;
    throw InputError(node.origin, "this quote is never closed", "add the closing quote");
  }

  void admit(const YamlNode& node) { charge({1, node.text.size(), 1}, node.origin); }

  void charge(const Weight& weight, const Origin& origin) {
    if (documents_ > 1) {
      throw InputError(origin, "a second YAML document begins here",
                       "remove the --- above, or move the rest to a file of its own");
    }
    if (open_.size() + weight.depth > kDeepestNesting) {
      throw InputError(origin, fmt::format("nested deeper than the limit of {}", kDeepestNesting),
                       "check the brackets and the indentation");
    }
    total_.nodes += weight.nodes;
    total_.bytes += weight.bytes;
    if (total_.nodes > kMostYamlNodes || total_.bytes > kMostExpandedBytes) {
      throw InputError(origin,
                       fmt::format("over the limit of {} values or {} MiB, with aliases expanded",
                                   kMostYamlNodes, kMostExpandedBytes >> 20U),
                       "use fewer aliases of aliases, or move long data to a file");
    }
  }

  void open(YamlNode node, const std::string& tag, YAML::anchor_t anchor) {
    check_tag(tag, node.origin);
    admit(node);
    open_.push_back({.node = std::move(node), .anchor = anchor});
  }

  void close() {
    Collection done = std::move(open_.back());
    open_.pop_back();
    // A map's own keys win over merged ones, and an earlier merge over a later one.
    std::vector<YamlNode> inherited;
    for (YamlNode& source : done.merged) {
      for (YamlNode& entry : source.children) {
        if (done.line_of_key.emplace(entry.key, 0).second) inherited.push_back(std::move(entry));
      }
    }
    done.node.children.insert(done.node.children.begin(), std::move_iterator(inherited.begin()),
                              std::move_iterator(inherited.end()));
    complete(std::move(done.node), done.anchor);
  }

  void complete(YamlNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      charge(weight_of(node), node.origin);
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      roots_.push_back(std::move(node));
    } else if (Collection& parent = open_.back(); parent.node.is_list()) {
      parent.node.children.push_back(std::move(node));
    } else if (!parent.key) {
      parent.key = std::move(node);
    } else {
      add_entry(parent, *parent.key, std::move(node));
      parent.key.reset();
    }
  }

  void add_entry(Collection& map, const YamlNode& key, YamlNode value) {
    if (!key.is_scalar()) {
      mistakes_.add(key.origin, "a key must be text", "put it in quotes");
    } else if (key.text == "<<" && !key.quoted) {
      add_merge(map, std::move(value), key.origin);
    } else if (const auto [first, is_new] = map.line_of_key.emplace(key.text, key.origin.line);
               !is_new && is_foreign_) {
      map.node.set(key.text, std::move(value)).key_origin = key.origin;
    } else if (!is_new) {
      const std::string where = has_lines_ ? fmt::format(" from line {}", first->second) : "";
      mistakes_.add(key.origin, fmt::format("the key {} is repeated{}", in_quotes(key.text), where),
                    "keep one of them");
    } else {
      if (value.is_list()) charge({0, key.text.size() * weight_of(value).nodes, 0}, key.origin);
      YamlNode& entry = map.node.add(key.text, std::move(value));
      entry.key_origin = key.origin;
      entry.key_quoted = key.quoted;
    }
  }

  void add_merge(Collection& map, YamlNode value, const Origin& origin) {
    if (value.is_map()) {
      map.merged.push_back(std::move(value));
    } else if (value.is_list()) {
      for (YamlNode& item : value.children) add_merge(map, std::move(item), origin);
    } else {
      mistakes_.add(origin, "<< merges only maps", "write <<: *NAME or <<: [*ONE, *OTHER]");
    }
  }

  std::string_view text_;
  Origin source_;
  bool has_lines_;
  bool is_foreign_;
  int document_offset_ = -1;
  int documents_ = 0;
  std::size_t last_scalar_offset_ = 0;
  Weight total_;
  std::vector<Collection> open_;
  std::unordered_map<YAML::anchor_t, YamlNode> anchors_;
  std::vector<YamlNode> roots_;
  Mistakes mistakes_;
};

/// Whether a `#` stands where a value would, inside braces or brackets.
bool hides_value_in_comment(std::string_view line) {
  const std::size_t hash = line.find('#');
  if (hash == std::string_view::npos || line.find_first_of("]}", hash) == std::string_view::npos) {
    return false;
  }
  const std::string_view before = trimmed(line.substr(0, hash));
  return before.ends_with(':') || before.ends_with('[') || before.ends_with(',');
}

std::string syntax_remedy(const YAML::Exception& error, std::string_view text) {
  if (error.msg.find("anchor") != std::string::npos ||
      error.msg.find("alias") != std::string::npos) {
    return "put text that begins with * or & in quotes, as in \"*.error\"";
  }
  const std::vector<std::string_view> lines = split(text, '\n');
  const std::size_t last = std::min<std::size_t>(std::max(error.mark.line, 0), lines.size() - 1);
  for (std::size_t line = last + 1; line-- > 0;) {
    if (lines[line].find('\t') < lines[line].find_first_not_of(" \t")) {
      return fmt::format("indent line {} with spaces, not tabs", line + 1);
    }
    if (lines[line].starts_with("```")) {
      return fmt::format("remove the Markdown fence on line {}", line + 1);
    }
    if (lines[line].find("\u00a0") != std::string_view::npos) {
      return fmt::format("replace the non-breaking space on line {} with a plain one", line + 1);
    }
    if (hides_value_in_comment(lines[line])) {
      return fmt::format(
          "# starts a comment on line {}: put the value in quotes, as in \"#.error\"", line + 1);
    }
  }
  return "check the indentation and the brackets here and above, and quote text that holds \": \"";
}

std::vector<YamlNode> build_trees(std::string_view text, const Origin& source, Input input) {
  TreeBuilder builder(text, source, input);
  std::istringstream stream{std::string(text)};
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    // After a colon, yaml-cpp quotes the text.
    const std::size_t shown =
        input == Input::foreign_file ? error.msg.find(':') : std::string::npos;
    throw InputError(builder.origin_of(error.mark), "not valid YAML: " + error.msg.substr(0, shown),
                     syntax_remedy(error, text));
  }
  return builder.finish();
}

YamlNode build_tree(std::string_view text, const Origin& source, Input input) {
  std::vector<YamlNode> roots = build_trees(text, source, input);
  YamlNode root = roots.empty() ? YamlNode() : std::move(roots.front());
  if (!root.origin.source) root.origin = source;
  return root;
}

std::string checked_lines(std::string_view text, const Origin& source) {
  if (text.size() > kMostYamlBytes) {
    throw InputError(source, fmt::format("over the limit of {} MiB", kMostYamlBytes >> 20U),
                     "check that it is the right file");
  }
  // yaml-cpp does not treat a lone CR as a line end.
  std::string lines(checked_utf8(text, source));
  if (lines.find('\n') == std::string::npos) std::ranges::replace(lines, '\r', '\n');
  return lines;
}

}  // namespace

YamlNode read_yaml(const std::filesystem::path& file) {
  return parse_yaml(read_file(file, kMostYamlBytes), file.string());
}

YamlNode parse_yaml(std::string_view text, std::string source_name) {
  const Origin source = origin_named(std::move(source_name));
  return build_tree(checked_lines(text, source), source, Input::file);
}

std::vector<YamlNode> parse_yaml_documents(std::string_view text, const Origin& source) {
  return build_trees(checked_lines(text, source), source, Input::foreign_file);
}

YamlNode parse_yaml_value(std::string_view text, const Origin& origin) {
  return build_tree(checked_utf8(text, origin), origin, Input::value);
}

}  // namespace brokersim
