#include "sim/serve/management/management.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "sim/input/text.hpp"
#include "sim/serve/management/call.hpp"
#include "sim/serve/management/first_access.hpp"

namespace brokersim::serve {
namespace {

using api::ApiError;
using api::Call;
using api::Role;
using api::Route;

std::vector<Route> all_routes() {
  std::vector<Route> routes;
  for (const auto& part : {api::access_routes(), api::binding_routes(), api::broker_routes(),
                           api::client_routes(), api::definitions_routes(), api::message_routes(),
                           api::policy_routes(), api::topology_routes()}) {
    routes.insert(routes.end(), part.begin(), part.end());
  }
  return routes;
}

/// The parts of the path that the pattern names, if it matches what follows /api.
std::optional<std::map<std::string, std::string>> parts_by(std::string_view pattern,
                                                           const std::vector<std::string>& path) {
  if (path.size() < 2 || !pattern.starts_with(path[1])) return std::nullopt;
  const std::vector<std::string_view> segments = split(pattern, '/');
  if (segments.size() + 1 != path.size()) return std::nullopt;
  std::map<std::string, std::string> parts;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    if (segments[i].starts_with(':')) {
      parts.emplace(segments[i].substr(1), path[i + 1]);
    } else if (segments[i] != path[i + 1]) {
      return std::nullopt;
    }
  }
  return parts;
}

User logged_in(const Access& access, const http::Request& request) {
  const http::Credentials given = http::basic_credentials(request).value_or(http::Credentials{});
  if (const User* user = access.log_in(given.user, given.password, request.is_from_loopback)) {
    return *user;
  }
  if (access.log_in(given.user, given.password, true) != nullptr) {
    throw api::not_authorised("User can only log in via localhost");
  }
  throw ApiError(401, "not_authorized", "Not_Authorized");
}

void require_role(const Call& call, Role role) {
  if (!call.has_role(Role::management)) throw api::not_authorised("Not management user");
  if (call.has_role(role)) return;
  if (role == Role::policymaker) throw api::not_authorised("User not authorised to access object");
  throw api::not_authorised(role == Role::monitoring ? "Not monitor user"
                                                     : "Not administrator user");
}

void require_vhost(const Call& call) {
  if (!call.services.access.vhosts().contains(call["vhost"])) {
    const bool creates = call.request.method == "PUT" || call.request.method == "POST";
    throw creates ? api::not_found("vhost_not_found") : api::object_not_found();
  }
  if (call.may_enter(call["vhost"])) return;
  // A monitor may watch the consumers of any virtual host.
  if (call.request.path[1] == "consumers" && call.has_role(Role::monitoring)) return;
  throw api::not_authorised("User not authorised to access virtual host");
}

http::Response response_of(const api::Answer& answer) {
  http::Response response{.status = answer.status};
  if (!answer.body.is_null())
    response = http::json_response(api::text_of(answer.body), answer.status);
  if (!answer.location.empty()) response.headers.emplace_back("Location", answer.location);
  for (const std::string& warning : answer.warnings) {
    response.headers.emplace_back("Warning", fmt::format(R"(299 brokersim "{}")", warning));
  }
  return response;
}

http::Response response_of(const ApiError& error, const http::Request& request) {
  http::Response response =
      response_of({error.status, {{"error", error.error}, {"reason", error.reason}}});
  // After a wrong password this header would make a browser put its own dialog over the page's.
  if (error.status == 401 && !request.header("authorization")) {
    response.headers.emplace_back("WWW-Authenticate", R"(Basic realm="RabbitMQ Management")");
  }
  return response;
}

}  // namespace

struct Management::Parts {
  api::Services services;
  std::vector<std::string> warnings;
  std::function<void(const std::string&)> on_warning;
  std::set<std::string> given_warnings;
  Access first_access;
  std::vector<Route> routes = all_routes();

  explicit Parts(api::Services given) : services(std::move(given)) {}

  void begin() {
    services.access = first_access;
    services.cluster_name = "brokersim";
    services.inspector().keep_statistics();
    for (const auto& [name, notes] : first_access.vhosts()) services.broker.engine().vhost(name);
  }

  http::Response dispatch(Call& call) {
    require_role(call, Role::management);
    std::vector<std::string_view> allowed;
    for (const Route& route : routes) {
      auto parts = parts_by(route.pattern, call.request.path);
      if (!parts) continue;
      allowed.emplace_back(route.method);
      if (route.method != call.request.method) continue;
      call.parts = std::move(*parts);
      require_role(call, route.role);
      if (call.has("vhost")) require_vhost(call);
      const api::Answer answer = route.answer(call);
      for (const std::string& warning : answer.warnings) {
        if (given_warnings.insert(warning).second) on_warning(warning);
      }
      return response_of(answer);
    }
    if (allowed.empty()) {
      throw ApiError(404, "Object Not Found",
                     "Not Found: brokersim does not have this part of the management API; "
                     "docs/management-api.md lists what it has");
    }
    const std::string methods = fmt::format("{}", fmt::join(allowed, ", "));
    http::Response response = response_of(
        ApiError(405, "method_not_allowed", "this path takes " + methods), call.request);
    response.headers.emplace_back("Allow", methods);
    return response;
  }
};

Management::Management(ServedBroker& broker, Access& access, AmqpServer& amqp,
                       const ScenarioFile& file, std::function<void(const std::string&)> on_warning)
    : parts_(std::make_unique<Parts>(api::Services{broker, access, amqp})) {
  parts_->on_warning = std::move(on_warning);
  parts_->first_access = api::first_access(broker, file, parts_->warnings);
  parts_->begin();
  broker.on_reset([this] { parts_->begin(); });
}

Management::~Management() = default;

const std::vector<std::string>& Management::warnings() const { return parts_->warnings; }

void Management::add_listener(ListeningPort listener) {
  parts_->services.listeners.push_back(std::move(listener));
}

http::Response Management::answer(const http::Request& request) {
  if (request.path.empty() || request.path.front() != "api") {
    return response_of(api::object_not_found(), request);
  }
  try {
    Call call{parts_->services, request, logged_in(parts_->services.access, request)};
    return parts_->dispatch(call);
  } catch (const ApiError& error) {
    return response_of(error, request);
  }
}

std::optional<http::Response> Management::refusal_of(const http::Request& request) const {
  try {
    const Call call{parts_->services, request, logged_in(parts_->services.access, request)};
    require_role(call, request.method == "GET" ? Role::management : Role::administrator);
    return std::nullopt;
  } catch (const ApiError& error) {
    return response_of(error, request);
  }
}

}  // namespace brokersim::serve
