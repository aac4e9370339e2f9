#include <fmt/format.h>
#include <sys/prctl.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <string>

#include "sim/experiment/plans.hpp"
#include "sim/input/text.hpp"
#include "sim/input/yaml_parser.hpp"
#include "sim/kernel/distribution.hpp"
#include "sim/metrics/limit_exceeded.hpp"
#include "sim/playback/playback.hpp"
#include "sim/scenario/advice/check.hpp"
#include "sim/scenario/advice/route.hpp"
#include "sim/scenario/credentials.hpp"
#include "sim/ui/documents.hpp"
#include "sim/ui/failure.hpp"
#include "sim/ui/runs.hpp"
#include "sim/ui/ui.hpp"

namespace brokersim::ui {
namespace {

std::string own_file_of(const Json& spec) {
  const std::string file = spec.at("file");
  return file.substr(file.starts_with(kExamplePrefix) ? kExamplePrefix.size() : 0);
}

playback::YamlPaths paths_in(const Json& spec) {
  return playback::YamlPaths(parse_yaml(spec.at("text").get<std::string>(), own_file_of(spec)));
}

Json schema(Call& call) {
  const std::filesystem::path file = call.setting("schema").get<std::string>();
  call.enter_folder(file.parent_path());
  return Json::parse(read_file(file.filename(), kMostYamlBytes));
}

void add_findings(const ScenarioFile& file, const playback::YamlPaths& paths, Json& checked) {
  for (const auto& [name, overrides] : file.variants()) {
    Json changes = Json::object();
    for (const Override& change : overrides) changes[change.path] = change.value;
    checked["variants"].push_back({{"name", name}, {"set", changes}});
  }
  const auto load = [](const ScenarioFile& whole, const Variant* variant) {
    return (variant != nullptr ? plan_variant(whole, *variant) : plan_run(whole)).scenario;
  };
  for (const auto& [warning, variants] : check_scenario(file, load).findings) {
    Json& entry = checked["warnings"].emplace_back(Json{{"code", warning.code},
                                                        {"subject", warning.subject},
                                                        {"message", warning.message},
                                                        {"variants", variants}});
    if (Json path = paths.named(warning.subject); !path.is_null()) entry["yaml"] = std::move(path);
  }
}

Json check(Call& call) {
  const Json& spec = call["run"];
  Json checked{{"mistakes", Json::array()}, {"warnings", Json::array()},
               {"topology", nullptr},       {"name", ""},
               {"description", ""},         {"variants", Json::array()}};
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const InputError& error) {
      Json& known = checked["mistakes"];
      for (const Json& mistake : mistakes_json(error, own_file_of(spec))) {
        if (std::ranges::count(known.get_ref<Json::array_t&>(), mistake) == 0)
          known.push_back(mistake);
      }
    }
  };
  attempt([&] {
    const ScenarioFile file = call.file_of(spec);
    const playback::YamlPaths paths = paths_in(spec);
    attempt([&] { add_findings(file, paths, checked); });
    const Scenario scenario = call.plan_of(spec).scenario;
    checked["topology"] = playback::topology_json(scenario, playback::Graph(scenario), paths);
    checked["name"] = scenario.name;
    checked["description"] = scenario.description;
  });
  return checked;
}

Json play(Call& call) {
  const RunPlan plan = call.plan_of(call["run"]);
  return playback::playback_of(plan, paths_in(call["run"]),
                               {.steps = 50'000'000, .numbers = 500'000}, Call::progress());
}

Json messages(Call& call) {
  const auto time_of = [&](const char* key) {
    return to_duration(std::max(call[key].get<double>(), 0.0) * kSecond);
  };
  return playback::messages_between(call.plan_of(call["run"]), time_of("from_s"), time_of("to_s"),
                                    Call::progress());
}

Json story(Call& call) {
  const RunPlan plan = call.plan_of(call["run"]);
  return playback::story_of(
      plan, MessageFilter::parse(call["message"].get<std::string>(), list_of({plan})),
      Call::progress());
}

Json route(Call& call) {
  const Json& asked = call["question"];
  RouteQuestion question{asked.at("exchange"), asked.at("key"),
                         asked.value("headers", std::vector<std::string>())};
  if (asked.contains("vhost")) question.vhost = asked.at("vhost").get<std::string>();
  const RouteAnswer answer = explain_route(call.plan_of(call["run"]).scenario, question);
  const auto part = [](const std::string& path) { return path.empty() ? Json() : Json(path); };
  Json edges = Json::array();
  Json dead_ends = Json::array();
  for (const auto& [from, to, is_alternate, reason] : answer.steps) {
    to.empty() ? dead_ends.push_back({{"part", part(from)}, {"reason", reason}})
               : edges.push_back({{"from", part(from)},
                                  {"to", to},
                                  {"kind", is_alternate ? "alternate" : "binding"},
                                  {"reason", reason}});
  }
  return {{"edges", edges},
          {"dead_ends", dead_ends},
          {"queues", answer.queues},
          {"verdict", answer.verdict},
          {"text", answer.text}};
}

Json answer_to(Call& call) {
  const std::map<std::string, Json (*)(Call&)> routes{
      {"gallery", gallery},   {"schema", schema},       {"open", open_document},
      {"check", check},       {"run", results_of_runs}, {"playback", play},
      {"messages", messages}, {"story", story},         {"route", route}};
  const auto found = routes.find(call["route"]);
  if (found == routes.end()) throw Failure("refused", "There is no such route.");
  return found->second(call);
}

}  // namespace

void work() {
  // It must not outlive a server that is killed outright.
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // NOLINT(cppcoreguidelines-pro-type-vararg)
  try {
    Call call;
    Call::tell("result", answer_to(call));
  } catch (const InputError& error) {
    Json failure = Failure("input", with_logins_hidden(error.what())).json();
    failure["mistakes"] = mistakes_json(error, "");
    Call::tell("failure", failure);
  } catch (const Failure& failure) {
    Call::tell("failure", failure.json());
  } catch (const LimitExceeded& limit) {
    Call::tell("failure",
               Failure("limit", fmt::format("The run was ended: {}", limit.what())).json());
  } catch (const Json::exception& error) {
    Call::tell("failure", Failure("refused", fmt::format("The request or a file is malformed: {}",
                                                         error.what()))
                              .json());
  } catch (const std::runtime_error& error) {
    Call::tell("failure", Failure("internal", error.what()).json());
  }
}

}  // namespace brokersim::ui
