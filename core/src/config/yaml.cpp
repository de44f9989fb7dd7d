#include "config/yaml.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>

#include "base/files.hpp"

namespace tenon::detail {
namespace {

constexpr std::size_t max_bytes = 1 << 20;
constexpr std::size_t max_depth = 16;
constexpr std::size_t max_nodes = 50'000;
constexpr std::string_view no_break_space = "\xC2\xA0";

/// Builds from the parser's events, since yaml-cpp's own tree hides duplicate keys and cycles.
class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::string file) : file_(std::move(file)) {}

  [[nodiscard]] YamlNode at(const YAML::Mark& mark, YamlNode::Kind kind = YamlNode::Kind::null) const {
    return {.kind = kind, .origin = std::format("{}:{}", file_, std::max(mark.line, 0) + 1)};
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (root) at(mark).reject("a second YAML document, or stray text, starts here; a file holds one");
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(at(mark), anchor); }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    YamlNode node = at(mark, YamlNode::Kind::scalar);
    node.text = text;
    last_scalar = mark;
    add(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) at(mark).reject("this alias refers to a value that contains it, which makes a cycle");
    account_for(found->second, open_.size(), at(mark));
    add(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    begin(at(mark, YamlNode::Kind::list), anchor);
  }
  void OnSequenceEnd() override { end(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    begin(at(mark, YamlNode::Kind::map), anchor);
  }
  void OnMapEnd() override { end(); }

  std::optional<YamlNode> root;
  YAML::Mark last_scalar;

 private:
  struct Open {
    YamlNode node;
    YAML::anchor_t anchor;
    std::optional<YamlNode> key;
    std::map<std::string, std::string> key_origins;
  };

  void count(std::size_t depth, std::size_t bytes, const YamlNode& place) {
    if (depth > max_depth) place.reject("values are nested deeper than the limit of {} levels", max_depth);
    bytes_ += bytes;
    if (++nodes_ > max_nodes || bytes_ > 4 * max_bytes) {
      place.reject("the file, with its aliases expanded, is past the limit of {} values or 4 MiB", max_nodes);
    }
  }

  void account_for(const YamlNode& copied, std::size_t depth, const YamlNode& place) {
    count(depth, copied.text.size() + copied.key.size(), place);
    for (const YamlNode& child : copied.children) account_for(child, depth + 1, place);
  }

  void begin(YamlNode node, YAML::anchor_t anchor) {
    count(open_.size(), 0, node);
    open_.push_back({std::move(node), anchor});
  }

  void end() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    add(std::move(closed.node), closed.anchor);
  }

  void add(YamlNode node, YAML::anchor_t anchor) {
    count(open_.size(), 0, node);
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (open_.empty()) {
      root = std::move(node);
    } else if (Open& parent = open_.back(); parent.node.kind == YamlNode::Kind::list) {
      parent.node.children.push_back(std::move(node));
    } else if (parent.key) {
      node.key = std::move(parent.key->text);
      node.origin = std::move(parent.key->origin);
      parent.key.reset();
      parent.node.children.push_back(std::move(node));
    } else {
      if (node.kind != YamlNode::Kind::scalar) node.reject("a key must be a name");
      if (node.text == "<<") node.reject("merge keys ('<<') are not supported; write the settings out");
      const auto [first, is_new] = parent.key_origins.emplace(node.text, node.origin);
      if (!is_new) node.reject("duplicate key '{}'; the first is at {}", node.text, first->second);
      parent.key = std::move(node);
    }
  }

  std::string file_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, YamlNode> anchors_;
  std::size_t nodes_ = 0;
  std::size_t bytes_ = 0;
};

std::string from_utf16(std::string_view bytes, const std::string& file_name) try {
  const std::size_t high = bytes.starts_with('\xFF') ? 1 : 0;
  std::u16string units;
  for (std::size_t at = 2; at + 1 < bytes.size(); at += 2)
    units += static_cast<char16_t>((bytes[at + high] & 0xFF) << 8 | (bytes[at + 1 - high] & 0xFF));
  return to_text(units);
} catch (const fs::filesystem_error&) {
  raise(ErrorKind::configuration, "{}: the file is damaged UTF-16; save it as UTF-8 text", file_name);
}

/// yaml-cpp takes no lone CR for a line end, and takes Ctrl-D for the end of the text. Where the text ends in a line
/// break, it lets a quote that is never closed swallow the rest.
void normalize(std::string& text, const std::string& file_name) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) text = from_utf16(text, file_name);
  if (text.contains('\0')) {
    raise(ErrorKind::configuration, "{}: the file holds NUL bytes; save it as UTF-8 text", file_name);
  }
  text.erase(text.find_last_not_of(sdk::white_space) + 1);
  for (std::size_t at = 0, line = 1; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] != '\n') text[at] = '\n';
    if (text[at] == '\n') ++line;
    if (const int code = text[at] & 0xFF; code < ' ' && !sdk::white_space.contains(text[at]))
      raise(ErrorKind::configuration, "{}:{}: the control character {:#04x} is not allowed", file_name, line, code);
  }
}

/// yaml-cpp names none of these, and may notice one only on the next line.
std::string likely_cause(const std::string& text, int line) {
  std::istringstream lines(text);
  std::string content;
  for (int number = 0; number <= line && std::getline(lines, content); ++number) {
    if (number + 1 < line) continue;
    const char* cause = content.substr(0, content.find_first_not_of(" \t")).contains('\t')
                            ? "is indented with a tab; use spaces"
                        : content.contains(no_break_space) ? "holds a no-break space; use a plain one"
                        : content.starts_with("```")       ? "is a Markdown fence; remove it"
                                                           : nullptr;
    if (cause != nullptr) return std::format("; line {} {}", number + 1, cause);
  }
  return {};
}

}  // namespace

const std::vector<YamlNode>& YamlNode::entries(const std::string& what) const {
  if (kind == Kind::map || kind == Kind::null) return children;
  reject("{} must hold lines of the form 'name: value'{}", what,
         text.contains(no_break_space) ? ", with a plain space in place of its no-break space" : "");
}

const YamlNode* YamlNode::find(std::string_view name) const {
  const auto found = std::ranges::find(children, name, &YamlNode::key);
  return found == children.end() ? nullptr : &*found;
}

YamlNode parse_yaml(std::string text, const std::string& file_name) {
  normalize(text, file_name);
  std::istringstream stream(text);
  TreeBuilder builder(file_name);
  try {
    YAML::Parser parser(stream);
    if (parser.HandleNextDocument(builder)) parser.HandleNextDocument(builder);
  } catch (const YAML::Exception& error) {
    if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR)
      builder.at(builder.last_scalar).reject("invalid YAML: a quote, here or below, is never closed");
    builder.at(error.mark).reject("invalid YAML: {}{}", error.msg, likely_cause(text, error.mark.line));
  }
  return builder.root ? std::move(*builder.root) : builder.at({});
}

YamlNode read_yaml(const fs::path& file) {
  return parse_yaml(read_file(file, max_bytes, ErrorKind::configuration), to_text(file));
}

}  // namespace tenon::detail
