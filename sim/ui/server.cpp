#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <csignal>
#include <utility>

#include "sim/http/server.hpp"
#include "sim/http/static_files.hpp"
#include "sim/input/json_nesting.hpp"
#include "sim/ui/documents.hpp"
#include "sim/ui/failure.hpp"
#include "sim/ui/folder.hpp"
#include "sim/ui/jobs.hpp"
#include "sim/ui/ui.hpp"

namespace brokersim::ui {
namespace {

/// The folder to serve, and what to open in it at once.
std::pair<Folder, Json> resolve_target(const std::filesystem::path& given) {
  if (given.empty()) return {Folder("."), Json()};
  std::error_code error;
  const std::filesystem::path target = canonical(given, error);
  if (error) {
    throw InputError(origin_named(given.string()), "cannot open it: " + error.message(),
                     "name a scenario, definitions or a folder, or nothing for the gallery");
  }
  if (is_directory(target)) return {Folder(target), kind_of_folder(target) ? Json(".") : Json()};
  if (!is_regular_file(target))
    throw InputError(origin_named(given.string()), "this is not a file", "save it as one first");
  const bool stands_for_folder =
      target.filename() == "summary.json" || target.filename() == "report.html";
  return {Folder(target.parent_path()), stands_for_folder ? "." : target.filename().string()};
}

http::Server listen(boost::asio::io_context& io, std::optional<std::uint16_t> port,
                    const http::Handler& handler) {
  constexpr int kMostTried = 20;
  for (std::uint16_t usual = kUsualPort; !port && usual < kUsualPort + kMostTried; ++usual) {
    try {
      return {io, {.port = usual}, handler};
    } catch (const std::runtime_error&) {
      continue;
    }
  }
  return {io, {.port = port.value_or(0)}, handler};
}

class Routes {
 public:
  Routes(boost::asio::io_context& io, const Options& options, const std::pair<Folder, Json>& target)
      : page_(options.page),
        folder_(target.first),
        jobs_(io, options.worker_arguments,
              {{"folder", folder_.path().string()},
               {"start", target.second},
               {"examples", absolute(options.examples).string()},
               {"schema", absolute(options.schema).string()}}) {}

  void handle(const http::Request& request, const http::Respond& respond) {
    if (request.method == "GET")
      return respond(http::static_file(page_, request.path)
                         .value_or(http::text_response("There is no such page.", 404)));
    if (request.method != "POST" || request.path.size() != 2 || request.path.front() != "ui")
      return respond(http::text_response("There is no such route.", 404));
    try {
      if (json_nests_deeper_than(kDeepestJson, request.body))
        throw Failure("refused", "The request is nested too deeply.");
      take_call(request.path.back(), Json::parse(request.body), respond);
    } catch (const Json::exception& error) {
      respond(http::text_response(error.what(), 400));
    } catch (const Failure& failure) {
      respond(http::json_response(on_one_line({{"failure", failure.json()}})));
    }
  }

 private:
  void take_call(const std::string& route, Json call, const http::Respond& respond) {
    const std::string job = call.value("job", "");
    const bool wants_early = call.value("early", false);
    Json result = Json::object();
    if (route == "cancel") {
      jobs_.cancel(job);
    } else if (route == "save") {
      const Json& version = call.at("version");
      result["version"] = folder_.save(
          call.at("file"), call.at("text").get<std::string>(),
          version.is_null() ? std::nullopt : std::optional(version.get<std::string>()));
    } else {
      call.erase("early");
      call["route"] = route;
      return jobs_.ask(job, call, wants_early, respond);
    }
    respond(http::json_response(on_one_line({{"result", result}})));
  }

  std::filesystem::path page_;
  Folder folder_;
  Jobs jobs_;
};

}  // namespace

void serve(const Options& options,
           const std::function<void(const std::string& url)>& on_listening) {
  boost::asio::io_context io(1);
  boost::asio::signal_set signals(io, SIGINT, SIGTERM, SIGHUP);
  signals.async_wait([&io](boost::system::error_code /*error*/, int /*signal*/) { io.stop(); });
  Routes routes(io, options, resolve_target(options.target));
  const http::Server server = listen(io, options.port, std::bind_front(&Routes::handle, &routes));
  on_listening(server.url());
  io.run();
}

}  // namespace brokersim::ui
