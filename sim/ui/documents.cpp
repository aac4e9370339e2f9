#include "sim/ui/documents.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "sim/input/text.hpp"
#include "sim/input/yaml_parser.hpp"
#include "sim/scenario/advice/starter.hpp"
#include "sim/scenario/definitions/forms.hpp"
#include "sim/scenario/limits.hpp"
#include "sim/ui/stored_results.hpp"

namespace brokersim::ui {
namespace {

using std::filesystem::path;

/// From the headings of scenarios/README.md, and its rows `| [QUESTION](FILE) | ANSWER |`.
Json examples_in(std::string_view index) {
  Json examples = Json::array();
  std::string_view group;
  for (const std::string_view line : split(index, '\n')) {
    if (line.starts_with("## ")) group = line.substr(3);
    const std::size_t link = line.find("](");
    const std::size_t end = line.find(") | ", link);
    if (!line.starts_with("| [") || end == std::string_view::npos) continue;
    examples.push_back(
        {{"file", std::string(kExamplePrefix).append(line.substr(link + 2, end - link - 2))},
         {"group", group},
         {"question", line.substr(3, link - 3)},
         {"answer", trimmed(line.substr(end + 4, line.rfind('|') - end - 4))}});
  }
  return examples;
}

/// Judging by a glance, since a folder may hold any other YAML and JSON.
std::optional<std::string_view> kind_of_file(const path& file) {
  constexpr std::size_t kLargestGlancedAt = std::size_t{4} << 20U;
  const path extension = file.extension();
  if (extension != ".yaml" && extension != ".yml" && extension != ".json") return std::nullopt;
  try {
    const std::string text = is_regular_file(file) ? read_file(file, kLargestGlancedAt) : "";
    const Form form = form_of(text, file);
    if (form == Form::scenario &&
        holds_any(text, {"producers:", "consumers:", "definitions:", "queues:"}))
      return "scenario";
    if (form == Form::json && holds_any(text, {"\"bindings\"", "rabbitmq.com/"}))
      return "definitions";
    if (form == Form::yaml && mentions_rabbitmq_topology(text)) return "definitions";
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// The current folder may be a whole home, so only the nearest entries are looked at.
std::map<std::string, std::string_view> documents_here() {
  constexpr std::size_t kMostFound = 200;
  constexpr std::ptrdiff_t kDeepest = 3;
  int entries_left = 3000;
  std::map<std::string, std::string_view> found;
  std::vector<path> folders{"."};
  for (std::size_t next = 0; next < folders.size(); ++next) {
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(folders[next], unreadable)) {
      if (--entries_left < 0 || found.size() == kMostFound) return found;
      const path name = entry.path().lexically_normal();
      if (name.filename().native().starts_with('.') || name.filename() == "node_modules") continue;
      const bool is_folder = !entry.is_symlink(unreadable) && entry.is_directory(unreadable);
      if (const auto kind = is_folder ? kind_of_folder(name) : kind_of_file(name)) {
        found[name.string()] = *kind;
      } else if (is_folder && std::ranges::distance(name) < kDeepest) {
        folders.push_back(name);
      }
    }
  }
  return found;
}

/// `STEM.yaml` in that folder, or with a number if that is taken.
std::string unused_name(const path& folder, const std::string& stem) {
  path name = folder / (stem + ".yaml");
  for (int number = 2; exists(symlink_status(name)); ++number)
    name = folder / fmt::format("{}-{}.yaml", stem, number);
  return name.lexically_normal().string();
}

Json opened(std::string_view kind, const std::string& file, const std::string& text) {
  checked_utf8(text, origin_named(file));
  return {{"kind", kind},       {"file", file},    {"text", text},
          {"version", nullptr}, {"save_as", file}, {"notes", Json::array()}};
}

Json open_scenario(std::string_view kind, const path& file) {
  const std::string text = read_file(file, kMostYamlBytes);
  Json document = opened(kind, file.lexically_normal().string(), text);
  document["version"] = version_of(text);
  return document;
}

Json open_definitions(std::string_view kind, const path& source, const std::string& save_as) {
  const Starter starter = starter_scenario(source);
  Json document = opened(kind, save_as, starter.yaml);
  document["notes"].push_back(
      "The topology is yours, but the traffic is made up. Put in your own rates and service "
      "times.");
  if (starter.left_out > 0)
    document["notes"].push_back(
        fmt::format("Items that were ignored or invalid: {}. The first lines of the YAML say why.",
                    starter.left_out));
  return document;
}

Json open_folder(Call& call, const path& folder) {
  const std::string_view kind = kind_of_folder(folder).value_or("definitions");
  const path scenario = folder / "scenario.yaml";
  if (kind == "results") {
    Json document = open_scenario(kind, scenario);
    // The folder's own scenario is the record of what was run.
    document["version"] = nullptr;
    document["save_as"] = unused_name(folder, "edited");
    add_stored_results(call, folder, document);
    return document;
  }
  if (kind == "definitions") return open_definitions(kind, folder, unused_name(folder, "scenario"));
  if (exists(scenario)) return open_scenario(kind, scenario);
  Json document =
      open_definitions(kind, folder / "definitions.json", unused_name(folder, "starter"));
  document["notes"].push_back(
      "This capture has no scenario yet. `brokersim capture --from-folder DIR` fits one to what it "
      "observed.");
  return document;
}

}  // namespace

std::optional<std::string_view> kind_of_folder(const path& folder) {
  std::error_code unreadable;
  const auto has = [&](const char* name) {
    return exists(symlink_status(folder / name, unreadable));
  };
  if (has("summary.json") && has("scenario.yaml")) return "results";
  if (has("observations.json")) return "capture";
  if (has("Chart.yaml") || has("kustomization.yaml")) return "definitions";
  return std::nullopt;
}

Json gallery(Call& call) {
  Json examples =
      examples_in(read_file(call.enter(std::string(kExamplePrefix) + "README.md"), kMostYamlBytes));
  call.enter(".");
  Json files = Json::array();
  for (const auto& [file, kind] : documents_here())
    files.push_back({{"file", file}, {"kind", kind}});
  return {{"folder", call.setting("folder")},
          {"start", call.setting("start")},
          {"examples", std::move(examples)},
          {"files", std::move(files)}};
}

Json open_document(Call& call) {
  const std::string name = call["file"];
  const path file = call.enter(name);
  if (is_directory(file)) return open_folder(call, file);
  const std::string text = read_file(file, kMostDefinitionsBytes);
  if (form_of(text, file) != Form::scenario)
    return open_definitions("definitions", file,
                            unused_name(file.parent_path(), file.stem().string()));
  if (!name.starts_with(kExamplePrefix)) return open_scenario("scenario", file);
  Json document = opened("scenario", name, text);
  call.enter(".");
  document["save_as"] = unused_name(".", file.stem().string());
  return document;
}

}  // namespace brokersim::ui
