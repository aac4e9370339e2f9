#pragma once

#include <boost/asio/steady_timer.hpp>
#include <cstddef>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/http/message.hpp"
#include "sim/results/summary.hpp"
#include "sim/ui/worker_process.hpp"

namespace brokersim::ui {

/// The calls that workers are answering. A request waits only briefly. Then it is told the
/// progress, and the page asks again; a job that nobody asks about any more is ended.
class Jobs {
 public:
  /// Each worker is told `setting` as well as its call.
  Jobs(boost::asio::io_context& io, std::vector<std::string> worker_arguments, Json setting)
      : io_(io), worker_arguments_(std::move(worker_arguments)), setting_(std::move(setting)) {}

  /// Any other call under that name is cancelled.
  void ask(const std::string& name, const Json& call, bool wants_early, http::Respond respond);
  void cancel(const std::string& name);

 private:
  struct Job {
    std::string name;
    Json call;
    boost::asio::steady_timer timer;
    std::optional<WorkerProcess> worker;
    http::Respond waiting;
    bool wants_early = false;
    /// It has told its progress once, so it is too slow to wait for.
    bool is_slow = false;
    std::string progress = "0";
    std::string early;
    /// The whole response, once there is one.
    std::string outcome;
    /// What the worker wrote that is no part of an answer.
    std::string complaint;
  };

  void start(Job& job);
  void take_line(Job& job, std::string_view line);
  void finish(Job& job, std::string outcome);
  void answer(Job& job);
  void wake_after(const std::shared_ptr<Job>& job, std::chrono::milliseconds delay);
  void keep_run(std::string spec, std::string_view run);

  boost::asio::io_context& io_;
  std::vector<std::string> worker_arguments_;
  Json setting_;
  std::map<std::string, std::shared_ptr<Job>> jobs_;
  /// Recent runs by their `RunSpec`, the latest used first, so that a baseline is made only once.
  std::list<std::pair<std::string, std::string>> runs_;
};

}  // namespace brokersim::ui
