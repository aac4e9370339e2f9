#include "sim/serve/server/control_routes.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "sim/input/map_reader.hpp"
#include "sim/input/quantities.hpp"
#include "sim/input/scalars.hpp"
#include "sim/input/text.hpp"
#include "sim/input/yaml_parser.hpp"
#include "sim/serve/broker/real_time.hpp"
#include "sim/serve/broker/served_broker.hpp"

namespace brokersim::serve {
namespace {

using Answer = nlohmann::ordered_json;
using Done = std::function<void()>;

constexpr std::size_t kMostControlBytes = 1'000'000;

http::Response response_of(const Answer& answer, unsigned status = 200) {
  return http::json_response(answer.dump(-1, ' ', false, Answer::error_handler_t::replace) + "\n",
                             status);
}

http::Response error_response(unsigned status, std::string_view error, std::string_view reason) {
  return response_of({{"error", error}, {"reason", reason}}, status);
}

http::Response state_response(ServedBroker& broker) {
  // Running an instant's events takes the clock a nanosecond further, which is not worth showing.
  const Time now = broker.now() / kMicrosecond * kMicrosecond;
  const Time date = broker.epoch() + now;
  Answer nodes = Answer::array();
  for (const NodeSpec& spec : broker.scenario().cluster.nodes) {
    const auto node = static_cast<NodeId>(nodes.size());
    const auto state = static_cast<std::size_t>(broker.state_of(node));
    nodes.push_back({{"name", spec.id},
                     {"state", std::array{"running", "silent", "down"}.at(state)},
                     {"alarm", broker.blocks_publishers(node)}});
  }
  return response_of({{"time_s", to_seconds(now)},
                      {"date", fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(date / kSecond),
                                           date % kSecond / kMillisecond)},
                      {"paused", broker.clock().is_paused()},
                      {"speed", broker.clock().speed()},
                      {"nodes", std::move(nodes)},
                      {"memory_bytes", broker.memory_used()},
                      {"memory_limit_bytes", broker.memory_limit()}});
}

/// JSON or YAML, whatever the content type says. Without a body, the query stands in for it.
YamlNode arguments_of(const http::Request& request) {
  const Origin origin = origin_named("the request");
  if (request.body.size() > kMostControlBytes) {
    throw InputError(origin, "is over the limit of 1 MB", "send fewer entries at a time");
  }
  if (!trimmed(request.body).empty()) return parse_yaml_value(request.body, origin);
  YamlNode arguments = YamlNode::map();
  arguments.origin = origin;
  for (const auto& [name, value] : request.query) {
    arguments.set(name, parse_yaml_value(value, origin)).key_origin = origin;
  }
  return arguments;
}

void require_no_arguments(const YamlNode& arguments) {
  MapReader::read(arguments, "the request", [](MapReader& /*map*/) {});
}

/// The request's only argument.
const YamlNode& argument(const YamlNode& arguments, const char* key, const char* example) {
  if (!arguments.is_map())
    throw arguments.error("is no JSON object", std::string("send ") + example);
  MapReader::read(arguments, "the request", [&](MapReader& map) { map.require(key); });
  return *arguments.find(key);
}

void advance(ServedBroker& broker, const YamlNode& arguments, const Done& done) {
  YamlNode length = argument(arguments, "by", R"({"by": "30min"})");
  if (parse_number(length.text)) length.text += "s";
  const Duration by = as_duration(length);
  if (by > broker.clock().time_left()) {
    throw length.error("would take the clock past its limit of 50 years", "reset the broker first");
  }
  broker.clock().advance(by, done);
}

void set_speed(ServedBroker& broker, const YamlNode& arguments, const Done& done) {
  const YamlNode& speed = argument(arguments, "speed", R"({"speed": 10})");
  if (as_number(speed) <= 0 || as_number(speed) > RealTime::kHighestSpeed) {
    throw speed.error(fmt::format("must be above 0 and at most {:.0f}", RealTime::kHighestSpeed),
                      "use /sim/pause to stop the clock, or /sim/advance to jump");
  }
  broker.clock().set_speed(as_number(speed));
  done();
}

void add_to_timeline(ServedBroker& broker, const YamlNode& arguments, const Done& done) {
  YamlNode entries = arguments;
  if (!entries.is_list()) entries = {.kind = YamlNode::Kind::list, .children = {arguments}};
  for (YamlNode& entry : entries.children) {
    if (entry.is_map() && entry.find("at") == nullptr && entry.find("every") == nullptr) {
      entry.add("at", YamlNode::plain("0"));
    }
  }
  broker.add_to_timeline(entries);
  done();
}

template <bool IsPaused>
void set_paused(ServedBroker& broker, const YamlNode& arguments, const Done& done) {
  require_no_arguments(arguments);
  broker.clock().set_paused(IsPaused);
  done();
}

void reset(ServedBroker& broker, const YamlNode& arguments, const Done& done) {
  require_no_arguments(arguments);
  broker.reset();
  done();
}

struct Control {
  std::string_view name;
  void (*perform)(ServedBroker&, const YamlNode& arguments, const Done&);
};

constexpr std::array<Control, 6> kControls{{{"advance", advance},
                                            {"pause", set_paused<true>},
                                            {"resume", set_paused<false>},
                                            {"speed", set_speed},
                                            {"timeline", add_to_timeline},
                                            {"reset", reset}}};

}  // namespace

void answer_control(ServedBroker& broker, const http::Request& request,
                    const http::Respond& respond) {
  const std::string name = request.path.size() > 1 ? request.path[1] : "time";
  const auto* const control = std::ranges::find(kControls, name, &Control::name);
  if (request.path.size() > 2 || (control == kControls.end() && name != "time")) {
    return respond(error_response(404, "Object Not Found",
                                  "there is GET /sim/time, and POST /sim/advance, /sim/pause, "
                                  "/sim/resume, /sim/speed, /sim/timeline and /sim/reset"));
  }
  const std::string method = control == kControls.end() ? "GET" : "POST";
  if (request.method != method) {
    http::Response refusal = error_response(405, "method_not_allowed", "use " + method);
    refusal.headers.emplace_back("Allow", method);
    return respond(std::move(refusal));
  }
  if (control == kControls.end()) return respond(state_response(broker));

  // A test publishes and then moves the clock, and means them in that order.
  broker.clock().after_input([&broker, request, respond, control] {
    try {
      control->perform(broker, arguments_of(request), [&broker, respond] {
        broker.clock().after_output([respond, state = state_response(broker)] { respond(state); });
      });
    } catch (const InputError& error) {
      respond(error_response(400, "bad_request", error.what()));
    }
  });
}

}  // namespace brokersim::serve
