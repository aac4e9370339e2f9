// Finds and reads the files that hold a topology and its broker's settings.

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <optional>
#include <set>
#include <system_error>

#include "sim/input/read_guard.hpp"
#include "sim/input/text.hpp"
#include "sim/input/yaml_parser.hpp"
#include "sim/scenario/definitions/definitions.hpp"
#include "sim/scenario/definitions/forms.hpp"
#include "sim/scenario/definitions/json_tree.hpp"
#include "sim/scenario/definitions/manifests.hpp"
#include "sim/scenario/definitions/source_builder.hpp"
#include "sim/scenario/limits.hpp"

namespace brokersim {
namespace {

namespace fs = std::filesystem;

/// Those with a name that matches the path's last part, in alphabetical order.
std::vector<fs::path> files_matching(const fs::path& pattern) {
  std::vector<fs::path> files;
  std::error_code absent;
  const fs::path folder = pattern.parent_path();
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, absent)) {
    const fs::path name = entry.path().filename();
    if (fnmatch(pattern.filename().c_str(), name.c_str(), FNM_PERIOD) == 0 &&
        entry.is_regular_file(absent))
      files.push_back(folder / name);
  }
  std::ranges::sort(files);
  return files;
}

/// In and below the folder, in alphabetical order, without hidden ones and result folders.
std::vector<fs::path> candidate_files(const fs::path& folder) {
  static const std::set<fs::path> extensions{".yaml", ".yml", ".json", ".tf", ".conf"};
  std::vector<fs::path> files;
  std::size_t seen = 0;
  std::error_code unreadable;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    if (++seen > kMostDefinitionsFiles) {
      throw InputError(origin_named(folder.string()),
                       fmt::format("over the limit of {} files", kMostDefinitionsFiles),
                       "name the folder that holds only the topology");
    }
    const fs::path& path = entry->path();
    if (path.filename().string().starts_with('.') ||
        fs::exists(path / "summary.json", unreadable)) {
      entry.disable_recursion_pending();
    } else if (extensions.contains(lower_case(path.extension().string())) &&
               entry->is_regular_file(unreadable)) {
      files.push_back(path);
    }
  }
  std::ranges::sort(files);
  return files;
}

class SourceReader {
 public:
  explicit SourceReader(std::vector<YamlNode>* whole_exports = nullptr) {
    builder_.whole_exports = whole_exports;
  }

  YamlNode read_alone(std::string_view bytes, const fs::path& file) {
    const Origin source = origin_named(file.string());
    const Form form = form_of(bytes, file);
    refuse_unread_form(form, source);
    if (form == Form::conf) return read_conf_alone(bytes, file);
    if (form == Form::scenario && holds_any(bytes, {"duration:", "\"duration\""})) {
      throw InputError(source, "this is a scenario, not a topology",
                       "give what `rabbitmqctl export_definitions FILE` writes, the Messaging "
                       "Topology Operator's resources, or Helm values");
    }
    const bool is_json = form == Form::json || (form != Form::yaml && file.extension() == ".json");
    // What the file itself sets comes later, and so wins.
    read_settings_in(file.parent_path());
    read_topology(bytes, source, is_json, builder_);
    if (builder_.has_topology()) return builder_.finish();
    // Settings from beside it do not make it a file of ours.
    SourceBuilder alone;
    read_topology(bytes, source, is_json, alone);
    if (alone.conf().empty()) throw no_topology(source);
    return settings_only();
  }

  YamlNode read_folder(const fs::path& folder) {
    const std::vector<fs::path> files = candidate_files(folder);
    read_settings_below(folder, files);
    for (const fs::path& file : files) {
      if (file.extension() != ".conf") read_member(file, file.lexically_relative(folder).string());
    }
    if (builder_.has_topology()) return builder_.finish();
    if (first_refusal_) throw InputError(*first_refusal_);
    if (builder_.conf().empty()) throw no_topology(origin_named(folder.string()));
    return settings_only();
  }

 private:
  YamlNode settings_only() {
    builder_.note({}, fmt::format("only settings were found: {}", no_topology({}).what()));
    return builder_.finish();
  }

  static InputError no_topology(const Origin& source) {
    return {source,
            "this holds no RabbitMQ definitions, and no resources of the Messaging Topology "
            "Operator",
            "if they are in another Secret, encrypted or made by a chart's templates, give what "
            "`kubectl get -o yaml` or `helm template` prints; else use `rabbitmqctl "
            "export_definitions FILE`"};
  }

  static void read_topology(std::string_view bytes, const Origin& source, bool is_json,
                            SourceBuilder& builder) {
    if (!is_json) return search_yaml(bytes, source, builder);
    YamlNode root = parse_json_tree(checked_utf8(bytes, source), source);
    if (root.find("apiVersion") != nullptr || root.find("extraSecrets") != nullptr ||
        root.find("definitions") != nullptr) {
      search_manifest(root, builder);
    } else {
      builder.add_export(std::move(root));
    }
  }

  /// A folder also holds files that are none of ours, which must not stop the rest.
  void read_member(const fs::path& file, const std::string& name) {
    const std::string bytes = read_file(file, kMostDefinitionsBytes);
    total_bytes_ += bytes.size();
    const Origin source = origin_named(file.string());
    if (total_bytes_ > kMostDefinitionsBytes) {
      throw InputError(source,
                       fmt::format("with this, the folder is over the limit of {} MiB",
                                   kMostDefinitionsBytes >> 20U),
                       "name the folder that holds only the topology");
    }
    const Form form = form_of(bytes, file);
    const bool is_json = form == Form::json;
    const bool is_ours = is_json
                             ? holds_any(bytes, {"\"rabbit_version\"", "\"vhosts\"", "\"vhost\"",
                                                 "\"queues\"", "\"exchanges\"", "rabbitmq.com/",
                                                 "efinition.json", "efinitions.json"}) &&
                                   !holds_any(bytes, {"\"$schema\""})
                             : form == Form::asyncapi || mentions_rabbitmq_topology(bytes);
    // Base64 hides what a Secret holds.
    const bool may_be_ours = is_ours || holds_any(bytes, {"Secret", "binaryData"});
    if (!may_be_ours || form == Form::scenario || form == Form::conf) return;
    if (!is_ours && (form == Form::terraform || !holds_any(bytes, {"apiVersion"}))) return;
    try {
      refuse_unread_form(form, source);
      read_topology(bytes, source, is_json, builder_);
    } catch (const InputError& error) {
      const std::string& cause = error.mistakes().front().cause;
      const bool is_in_chart = file.parent_path().filename() == "templates";
      if (is_ours && !is_in_chart && cause.starts_with("not valid")) throw;
      if (!first_refusal_) first_refusal_ = error.mistakes();
      builder_.note({}, fmt::format("{} is ignored: {}", in_quotes(name), cause));
    }
  }

  /// With the definitions that it loads, if a file of their name is beside it.
  YamlNode read_conf_alone(std::string_view bytes, const fs::path& file) {
    const Origin source = origin_named(file.string());
    read_paths_.insert(fs::weakly_canonical(file));
    const RabbitmqConf::Extras extras = read_conf_text(checked_utf8(bytes, source), file);
    if (!extras.faults.empty()) {
      throw InputError(extras.faults.front(), "this line is not a setting",
                       "rabbitmq.conf has lines such as `consumer_timeout = 600000`");
    }
    if (file.filename() == "rabbitmq.conf") read_settings_in(file.parent_path());
    const fs::path loaded = file.parent_path() / fs::path(extras.definitions).filename();
    if (std::error_code absent;
        !extras.definitions.empty() && fs::is_regular_file(loaded, absent)) {
      read_topology(read_file(loaded, kMostDefinitionsBytes), origin_named(loaded.string()), true,
                    builder_);
    }
    return builder_.finish();
  }

  RabbitmqConf::Extras read_conf_text(std::string_view text, const fs::path& file) {
    const Origin source = origin_named(file.string());
    RabbitmqConf::Extras extras = builder_.conf().read(without_byte_order_mark(text), source);
    for (const std::string& pattern : extras.includes) {
      // An absolute path is one on the broker's machine.
      const std::vector<fs::path> files = pattern.starts_with('/')
                                              ? std::vector<fs::path>()
                                              : files_matching(file.parent_path() / pattern);
      if (files.empty()) builder_.note(source, "an `include` is ignored: it names no file here");
      for (const fs::path& included : files) read_conf(included);
    }
    return extras;
  }

  /// Nobody asked for this file, so what is wrong with it is noted and stops nothing.
  void read_conf(const fs::path& file) {
    if (!read_paths_.insert(fs::weakly_canonical(file)).second) return;
    const std::string name = file.filename().string();
    const Origin source = origin_named(file.string());
    try {
      const std::string text = read_file(file, kMostYamlBytes);
      if (file.extension() == ".config") return builder_.conf().read_advanced(text, source);
      const std::vector<Origin> faults = read_conf_text(text, file).faults;
      if (faults.empty()) return;
      builder_.note(faults.front(),
                    fmt::format("lines of {} that are not `key = value` in UTF-8 are ignored ({})",
                                in_quotes(name), faults.size()));
    } catch (const InputError&) {
      builder_.note(source, in_quotes(name) + " is ignored: it cannot be read");
    }
  }

  /// In the order in which RabbitMQ reads them.
  void read_settings_in(const fs::path& folder) {
    for (const char* name : {"rabbitmq.conf", "conf.d/*.conf", "advanced.config"}) {
      for (const fs::path& file : files_matching(folder / name)) read_conf(file);
    }
  }

  void read_settings_below(const fs::path& folder, std::vector<fs::path> files) {
    std::erase_if(files, [](const fs::path& file) { return file.filename() != "rabbitmq.conf"; });
    read_settings_in(files.size() == 1 ? files.front().parent_path() : folder);
    if (files.size() < 2) return;
    builder_.note({}, "each rabbitmq.conf in a subfolder is ignored, as there are several");
  }

  SourceBuilder builder_;
  std::set<fs::path> read_paths_;
  std::size_t total_bytes_ = 0;
  std::optional<std::vector<Mistake>> first_refusal_;
};

}  // namespace

YamlNode parse_definitions(std::string_view bytes, const fs::path& file) {
  return SourceReader().read_alone(bytes, file);
}

std::vector<YamlNode> read_exports(const fs::path& path) {
  std::vector<YamlNode> exports;
  SourceReader reader(&exports);
  std::error_code absent;
  if (fs::is_directory(path, absent)) reader.read_folder(path);
  if (fs::is_regular_file(path, absent)) {
    reader.read_alone(read_file(path, kMostDefinitionsBytes), path);
  }
  return exports;
}

YamlNode read_definitions(const fs::path& path, const Origin& asked_at) {
  if (std::error_code absent; !fs::is_directory(path, absent))
    return parse_definitions(read_file(path, kMostDefinitionsBytes, asked_at), path);
  if (read_guard()) read_guard()(path, asked_at);
  try {
    return SourceReader().read_folder(path);
  } catch (const fs::filesystem_error& error) {
    throw InputError(origin_named(path.string()),
                     "cannot read all of this folder: " + error.code().message(),
                     "check its permissions");
  }
}

}  // namespace brokersim
