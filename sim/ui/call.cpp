#include "sim/ui/call.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <iostream>

#include "sim/experiment/plans.hpp"
#include "sim/input/read_guard.hpp"
#include "sim/input/yaml_parser.hpp"
#include "sim/input/yaml_writer.hpp"
#include "sim/scenario/credentials.hpp"
#include "sim/ui/failure.hpp"

namespace brokersim::ui {
namespace {

Json next_line_of_input() {
  std::string line;
  std::getline(std::cin, line);
  return Json::parse(line);
}

/// The scenario's own entries keep their places, which key their random times.
Override with_more_entries(const ScenarioFile& file, const Json& entries) {
  const Origin origin = origin_named("the added faults");
  YamlNode timeline =
      file.states("timeline") ? *parse_yaml(file.portable().yaml, "").find("timeline") : YamlNode();
  timeline.kind = YamlNode::Kind::list;
  for (const Json& entry : entries)
    timeline.children.push_back(parse_yaml_value(entry.get<std::string>(), origin));
  return {"timeline", to_yaml_line(timeline), origin};
}

}  // namespace

Call::Call()
    : setting_(next_line_of_input()),
      arguments_(next_line_of_input()),
      folder_(setting("folder").get<std::string>()) {
  read_guard() = std::bind_front(&Call::allow, this);
}

Call::~Call() { read_guard() = nullptr; }

Json Call::next_kept() { return next_line_of_input(); }

void Call::allow(const std::filesystem::path& file, const Origin& asked_at) {
  const std::optional<std::filesystem::path> place = folder_.locate(file);
  if (!place) {
    throw InputError(
        asked_at,
        fmt::format("{} is outside the folder that `brokersim ui` was given", file.string()),
        "copy it in, or start `brokersim ui` on a folder that holds both");
  }
  std::error_code absent;
  // Reading a pipe would wait for ever.
  if (is_other(*place, absent))
    throw InputError(asked_at, file.string() + " is not a file", "save it as one first");
  const auto written = last_write_time(*place, absent).time_since_epoch().count();
  stamp_ += fmt::format("{} {} {}\n", place->string(), written, file_size(*place, absent));
}

void Call::enter_folder(const std::filesystem::path& folder) {
  folder_ = Folder(folder);
  current_path(folder_.path());
}

std::filesystem::path Call::enter(std::string_view file) {
  const bool is_example = file.starts_with(kExamplePrefix);
  enter_folder(setting(is_example ? "examples" : "folder").get<std::string>());
  if (is_example) file.remove_prefix(kExamplePrefix.size());
  if (!folder_.locate(file))
    throw Failure("refused",
                  fmt::format("{} is outside the folder that `brokersim ui` was given.", file));
  return file;
}

ScenarioFile Call::file_of(const Json& spec) {
  return ScenarioFile::from_text(spec.at("text").get<std::string>(),
                                 enter(spec.at("file").get<std::string>()));
}

RunPlan Call::plan_of(const Json& spec) {
  const ScenarioFile file = file_of(spec);
  Variant variant{spec.value("variant", "")};
  if (!variant.name.empty()) {
    const std::vector<Variant> variants = file.variants();
    const auto found = std::ranges::find(variants, variant.name, &Variant::name);
    if (found == variants.end())
      throw InputError(origin_named("variant " + variant.name),
                       "the scenario has none of that name", "choose another");
    variant = *found;
  }
  const std::size_t own = variant.overrides.size();
  const Json changes = spec.value("set", Json::object());
  for (const auto& [path, value] : changes.get_ref<const Json::object_t&>()) {
    const Origin origin = origin_named("the change of " + path);
    variant.overrides.push_back(
        {path, to_yaml_line(parse_yaml_value(parameter_text(value), origin)), origin});
  }
  if (const Json faults = spec.value("faults", Json::array()); !faults.empty())
    variant.overrides.push_back(with_more_entries(file.with(variant.overrides), faults));
  // An example's expectations state its answer, which a what-if is meant to change.
  const bool is_changed_example = variant.overrides.size() > own &&
                                  spec.at("file").get<std::string>().starts_with(kExamplePrefix);
  RunPlan plan = plan_variant(is_changed_example ? file.with({{"expect", "null"}}) : file, variant);
  plan.name = spec.value("name", variant.name.empty() ? plan.scenario.name : variant.name);
  return plan;
}

void Call::tell(std::string_view word, const Json& value) {
  fmt::print("{} {}\n", word, on_one_line(value));
  static_cast<void>(std::fflush(stdout));
}

std::function<void(double)> Call::progress() {
  using Clock = std::chrono::steady_clock;
  return [told = Clock::now()](double share) mutable {
    if (Clock::now() - told < std::chrono::milliseconds(50)) return;
    told = Clock::now();
    tell("progress", std::min(share, 1.0));
  };
}

Json mistakes_json(const InputError& error, const std::string& own_file) {
  Json list = Json::array();
  for (const auto& [origin, cause, remedy] : error.mistakes()) {
    Json& mistake = list.emplace_back(Json{{"line", origin.line},
                                           {"column", origin.column},
                                           {"cause", with_logins_hidden(cause)},
                                           {"remedy", with_logins_hidden(remedy)}});
    if (origin.source && *origin.source != own_file) mistake["source"] = *origin.source;
  }
  return list;
}

}  // namespace brokersim::ui
