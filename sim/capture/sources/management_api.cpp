#include "sim/capture/sources/management_api.hpp"

#include <fmt/format.h>

#include <utility>

#include "sim/input/text.hpp"

namespace brokersim::capture {

ManagementApi::ManagementApi(std::string_view url, std::optional<std::string> vhost,
                             HttpSettings settings)
    : http_(url, {"/api", "/api/overview", "/index.html"}, std::move(settings),
            origin_named("--url")),
      vhost_(std::move(vhost)) {}

Json ManagementApi::overview() {
  Json overview = get("/api/overview", {});
  if (text_at(overview, "rabbitmq_version").empty()) {
    throw not_rabbitmq("/api/overview", "JSON of another kind");
  }
  return overview;
}

void ManagementApi::list(std::string_view kind, const HttpQuery& query, const Visitor& visit) {
  visit_items(get(path_of(kind), query), kind, visit);
}

void ManagementApi::list_in_pages(std::string_view kind, const HttpQuery& query, int page_size,
                                  const Visitor& visit) {
  constexpr int kMostItems = 100'000;
  for (int page = 1; list_page(kind, query, page, page_size, visit); ++page) {
    if (page * page_size < kMostItems) continue;
    throw SourceError(fmt::format("{} has over the limit of {} {}; choose one --vhost", address(),
                                  kMostItems, kind));
  }
}

bool ManagementApi::list_page(std::string_view kind, HttpQuery query, int page, int page_size,
                              const Visitor& visit) {
  query.emplace_back("page", std::to_string(page));
  query.emplace_back("page_size", std::to_string(page_size));
  const Json reply = get(path_of(kind), query);
  visit_items(reply.is_array() ? reply : json_at(reply, "items"), kind, visit);
  return page < integer_at(reply, "page_count");
}

std::string ManagementApi::permission_remedy(std::string_view vhost) {
  return fmt::format(
      "this lets it list that host and touch nothing in it: rabbitmqctl set_permissions -p {} "
      "USER '^$' '^$' '^$'",
      shell_quoted(vhost));
}

std::string ManagementApi::path_of(std::string_view kind) const {
  if (!vhost_ || kind == "nodes" || kind == "vhosts") return fmt::format("/api/{}", kind);
  if (kind == "channels" || kind == "connections") {
    return fmt::format("/api/vhosts/{}/{}", url_escaped(*vhost_), kind);
  }
  return fmt::format("/api/{}/{}", kind, url_escaped(*vhost_));
}

// No text of a reply is passed on: a server that is not RabbitMQ may echo the login.
Json ManagementApi::get(const std::string& path, const HttpQuery& query) {
  const HttpReply reply = http_.get(path, query);
  Json body = parse_json(reply.body);
  if (reply.status == 200 && !body.is_discarded()) return body;
  if (reply.status == 200) throw not_rabbitmq(path, "something that is not JSON");
  // Queues were deleted since the page before.
  if (text_at(body, "error") == "page_out_of_range") return Json::array();
  if (reply.status == 401 || reply.status == 403) throw_refusal(path, text_at(body, "reason"));
  if (reply.status >= 500) {
    throw SourceError(fmt::format("{} answered {} with status {}; check that the broker is running",
                                  address(), path, reply.status));
  }
  if (reply.status == 404 && path != "/api/overview") {
    throw Withheld(fmt::format("{} has no {}; check --vhost", address(), path));
  }
  throw not_rabbitmq(path, fmt::format("status {}", reply.status));
}

void ManagementApi::visit_items(const Json& items, std::string_view kind,
                                const Visitor& visit) const {
  if (!items.is_array()) throw not_rabbitmq(path_of(kind), "something that is not a list");
  for (const Json& item : items) {
    if (!item.is_object()) throw not_rabbitmq(path_of(kind), "a list of another kind");
    visit(item);
  }
}

void ManagementApi::throw_refusal(const std::string& path, const std::string& reason) const {
  if (!http_.has_login()) {
    throw SourceError(fmt::format(
        "{} wants a login; put USER:PASSWORD and an at sign before the URL's host", address()));
  }
  if (reason == "Not management user" || reason == "Not monitor user") {
    throw SourceError(
        fmt::format("the user lacks the monitoring tag, without which {} hides other users' "
                    "consumers; rabbitmqctl set_user_tags USER monitoring gives it",
                    address()));
  }
  if (vhost_ && reason.ends_with("access virtual host")) {
    throw SourceError(fmt::format("the user has no permission on the virtual host {}; {}",
                                  in_quotes(*vhost_), permission_remedy(*vhost_)));
  }
  if (reason.find("localhost") != std::string::npos) {
    throw SourceError(fmt::format(
        "{} allows that login only from localhost; use a user with the monitoring tag", address()));
  }
  if (path == "/api/overview" || lower_case(reason) == "not_authorized") {
    throw SourceError(
        fmt::format("{} refused the login; check the user and the password", address()));
  }
  throw Withheld(
      fmt::format("the user has no permission for {}{}; it needs the monitoring tag, "
                  "and permissions on the virtual host",
                  address(), path));
}

SourceError ManagementApi::not_rabbitmq(std::string_view path, std::string_view reply) const {
  return SourceError(
      fmt::format("{} is not RabbitMQ's management API: it answered {} with {}; check the port "
                  "(usually 15672, or 15671 with TLS) and any path before /api",
                  address(), path, reply));
}

}  // namespace brokersim::capture
