// Celery 5.2.6, from worker/consumer/tasks.py, worker/strategy.py, worker/request.py and
// app/autoretry.py. It cannot use quorum queues, so those follow 5.6.3.

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/input/map_reader.hpp"
#include "sim/input/quantities.hpp"
#include "sim/input/scalars.hpp"
#include "sim/input/text.hpp"
#include "sim/scenario/frameworks/framework.hpp"

namespace brokersim::frameworks::celery {
namespace {

constexpr std::int64_t kAssumedCores = 4;
constexpr std::int64_t kEndlessRetries = 1'000'000'000;

/// Django's CELERY_TASK_ACKS_LATE, the old CELERY_ACKS_LATE and a task's acks_late are one setting.
void respell(std::vector<Setting>& settings, const YamlNode& /*consumer*/) {
  constexpr std::array kOfTasks{"acks_",
                                "always_eager",
                                "annotations",
                                "create_missing_",
                                "default_delivery",
                                "default_exchange",
                                "default_priority",
                                "default_queue",
                                "default_rate",
                                "default_routing",
                                "eager_",
                                "ignore_result",
                                "queue_max_",
                                "queues",
                                "reject_on_",
                                "routes",
                                "soft_time_",
                                "time_limit",
                                "track_started",
                                "serializer"};
  constexpr std::array kOfWorkers{"concurrency", "disable_rate_", "max_memory_",
                                  "max_tasks_",  "pool",          "prefetch_"};
  for (Setting& setting : settings) {
    std::string& name = setting.name;
    name = lower_case(name);
    if (strip_prefix(name, "--")) std::ranges::replace(name, '-', '_');
    if (strip_prefix(name, "celeryd_") && !name.starts_with("task_")) name.insert(0, "worker_");
    strip_prefix(name, "celery_");
    const auto begins = [&](const char* start) { return name.starts_with(start); };
    if (std::ranges::any_of(kOfTasks, begins)) name.insert(0, "task_");
    if (std::ranges::any_of(kOfWorkers, begins)) name.insert(0, "worker_");
    if (name == "rate_limit") name = "task_default_rate_limit";
  }
}

/// The first route whose key, a task's name or a pattern, fits that task.
const YamlNode* route_for(const YamlNode& routes, const std::string& task) {
  if (const YamlNode* exact = routes.find(task)) return exact;
  for (const YamlNode& entry : entries_of(routes)) {
    if (fnmatch(entry.key.c_str(), task.c_str(), 0) == 0) return &entry;
  }
  return nullptr;
}

/// Annotations know no pattern but `*`, which is applied last and so wins.
const YamlNode* annotation_for(const YamlNode& annotations, const std::string& task) {
  const YamlNode* found = nullptr;
  for (const YamlNode& entry : entries_of(annotations)) {
    if (entry.key == "*") return &entry;
    if (entry.key == task) found = &entry;
  }
  return found;
}

/// The one option that is modelled in a task's entry of task_routes or task_annotations.
std::string option_in(const YamlNode* entry, const char* setting, const char* option) {
  if (entry == nullptr || entry->is_scalar()) return entry == nullptr ? "" : entry->text;
  const YamlNode* value = entry->find(option);
  for (const YamlNode& field : entries_of(*entry)) {
    // A route's own key and exchange only lead to its queue.
    const bool leads_there =
        entry->find("queue") != nullptr && (field.key == "routing_key" || field.key == "exchange");
    if (&field == value || leads_there) continue;
    throw InputError(field.key_origin,
                     fmt::format("{} in {} is not modelled", in_quotes(field.key), setting),
                     fmt::format("keep only {}", option));
  }
  if (value == nullptr) return "";
  return value->is_null() ? "None" : as_text(*value);
}

/// A producer stands for the task that has its id.
void route(Settings& settings, Translation& plain) {
  bool is_idle = settings.find("task_routes") != nullptr;
  for (const std::string& task : plain.direct_producers()) {
    const std::string queue = settings.get("task_routes", std::string(), [&](const YamlNode& all) {
      return option_in(route_for(all, task), "task_routes", "queue");
    });
    if (queue.empty()) continue;
    plain.declare_queue(queue);
    plain.set_producer_default(task, "routing_key", yaml_text(queue), {"task_routes"});
    is_idle = false;
  }
  if (is_idle) plain.warn("no-effect", "task_routes has no effect: no route fits a producer's id");
}

void translate_queues(Settings& settings, Translation& plain) {
  const std::string usual = settings.get("task_default_queue", std::string("celery"), as_text);
  plain.set("queue", yaml_text(usual));
  plain.declare_own_queues();
  if (settings.word("task_default_queue_type", {"classic", "quorum"}) == "quorum")
    plain.set_on_queues({"type"}, "quorum", {"task_default_queue_type"});
  if (const auto levels = settings.whole("task_queue_max_priority", 0, 1, 255); levels > 0) {
    plain.set_on_queues({"arguments", "x-max-priority"}, std::to_string(levels),
                        {"task_queue_max_priority"});
  }
  if (std::ranges::count(plain.queues(), usual) == 0) return;
  for (const std::string& task : plain.direct_producers())
    plain.set_producer_default(task, "routing_key", yaml_text(usual));
}

/// Celery writes a rate as 10, 10/s, 10/m or 10/h.
std::string rate_text(const std::string& rate) {
  if (rate.ends_with("/m")) return rate + "in";
  return parse_number(rate) ? rate + "/s" : rate;
}

bool is_no_limit(const std::string& rate) {
  return rate.empty() || rate == "None" || parse_number(rate.substr(0, rate.find('/'))) == 0.0;
}

void warn_of_unreached_tasks(Settings& settings, Translation& plain) {
  const std::vector<std::string> tasks = plain.own_producers();
  if (tasks.empty()) {
    return plain.warn("no-effect",
                      "the tasks' rate limits and priority have no effect: no producer's "
                      "routing_key names one of the worker's queues");
  }
  if (plain.may_have_other_senders()) {
    plain.warn("no-effect",
               "the tasks' rate limits and priority have no effect on what comes from `publishes` "
               "or through imported bindings; set `rate_limit` and `priority` there");
  }
  const YamlNode* annotations = settings.find("task_annotations");
  if (annotations == nullptr || !annotations->is_map()) return;
  for (const std::string& name : annotations->keys()) {
    if (name == "*" || std::ranges::count(tasks, name) > 0) continue;
    plain.warn("no-effect", fmt::format("the annotation {} has no effect: it is not the id of a "
                                        "producer of this worker",
                                        in_quotes(name)));
  }
}

void translate_tasks(Settings& settings, Translation& plain) {
  const std::string mode =
      settings.word("task_default_delivery_mode", {"persistent", "transient", "1", "2"});
  const std::int64_t priority = settings.whole("task_default_priority", -1, 0, 255);
  const std::string usual_rate = settings.get("task_default_rate_limit", std::string(), as_text);
  const bool limits_rates = !settings.flag("worker_disable_rate_limits", false);
  const bool has_annotations = settings.find("task_annotations") != nullptr;
  if (has_annotations || priority >= 0 || !is_no_limit(usual_rate)) {
    warn_of_unreached_tasks(settings, plain);
  }
  for (const std::string& task : plain.own_producers()) {
    if (mode == "persistent" || mode == "2") plain.set_producer_default(task, "persistent", "true");
    if (priority >= 0) plain.set_producer_default(task, "priority", std::to_string(priority));
    std::string rate = settings.get("task_annotations", std::string(), [&](const YamlNode& all) {
      return option_in(annotation_for(all, task), "task_annotations", "rate_limit");
    });
    if (rate.empty()) rate = usual_rate;
    rate = limits_rates && !is_no_limit(rate) ? rate_text(rate) : "";
    const Settings::Patterns from{"task_annotations", "task_default_rate_limit"};
    plain.agree_on("the rate limit of producers." + task, rate, from);
    if (!rate.empty()) plain.set_producer_default(task, "rate_limit", yaml_text(rate), from);
    if (!limits_rates && plain.producer(task).find("rate_limit") != nullptr) {
      plain.fail({"worker_disable_rate_limits"},
                 "worker_disable_rate_limits contradicts the rate_limit of producers." + task,
                 "remove one of them");
    }
  }
}

std::int64_t translate_pool(Settings& settings, Translation& plain) {
  // Other pools send an ack only when the worker's event loop next wakes, which can take seconds.
  settings.refuse(
      {"worker_pool"},
      "remove it to see a prefork pool of the same concurrency, which acknowledges sooner",
      "prefork");
  std::int64_t processes = settings.whole("worker_concurrency", 0, 0);
  if (const YamlNode* own = plain.find("concurrency"); own != nullptr && processes == 0)
    return as_integer(*own, 1, 65'535);
  if (processes == 0 && plain.runs_as_jobs()) processes = 1;
  if (processes == 0) {
    processes = kAssumedCores;
    plain.warn("assumed",
               fmt::format("worker_concurrency is the machine's number of cores, and is taken "
                           "to be {}; set it to yours",
                           kAssumedCores));
  }
  plain.set("concurrency", std::to_string(processes), {"worker_concurrency"});
  return processes;
}

void translate_prefetch(Settings& settings, Translation& plain, std::int64_t processes) {
  const std::int64_t prefetch =
      processes * settings.whole("worker_prefetch_multiplier", plain.runs_as_jobs() ? 1 : 4, 0);
  plain.set("prefetch", std::to_string(prefetch),
            {"worker_prefetch_multiplier", "worker_concurrency"});
  // On quorum queues Celery gives up its one limit for all queues, and so cannot widen it.
  const bool detects_quorum = settings.flag("worker_detect_quorum_queues", true);
  if (prefetch == 0 || (detects_quorum && plain.reads_quorum_queue())) return;
  plain.set("prefetch_scope", "channel", {"worker_detect_quorum_queues"});
  if (plain.find("prefetch_scope")->is("channel")) plain.set("widen_prefetch", "true");
}

void translate_acks(Settings& settings, Translation& plain) {
  plain.set("ack", settings.flag("task_acks_late", false) ? "after" : "before", {"task_acks_late"});
  const bool acks_failures = settings.flag("task_acks_on_failure_or_timeout", true);
  if (plain.find("ack")->is("after")) {
    plain.set("on_failure", acks_failures ? "discard" : "reject",
              {"task_acks_on_failure_or_timeout"});
  }
  plain.set("on_stop", "return");
}

/// The keys of `retry` that give the pauses.
std::string pauses(Settings& settings, Duration countdown) {
  const Duration backoff = settings.get("retry_backoff", Duration{0}, [](const YamlNode& node) {
    if (parse_number(node.text)) return as_integer(node, 0, 86'400) * kSecond;
    return parse_duration(node.text) ? as_duration(node) : (as_bool(node) ? kSecond : 0);
  });
  const Duration longest = settings.time("retry_backoff_max", 600 * kSecond, kSecond);
  const bool has_jitter = settings.flag("retry_jitter", true);
  if (backoff == 0) return "delay: " + duration_text(countdown);
  // Celery's jitter draws from zero to the whole pause, which equals half the pause with a jitter
  // of 100%.
  const Duration divisor = has_jitter ? 2 : 1;
  return fmt::format("delay: {}, factor: 2, max_delay: {}{}",
                     duration_text(std::min(backoff, longest) / divisor),
                     duration_text(longest / divisor), has_jitter ? ", jitter: 100%" : "");
}

/// A 0 is a pause here, and a max_retries of None means for ever, so neither turns retries off.
bool asks_for_no_retry(const Setting* setting) {
  const YamlNode& value = setting->value;
  if (value.is_list()) return value.children.empty();
  const bool is_empty = is_none(value) && setting->name != "max_retries";
  return is_empty || value.is("()") || lower_case(value.text) == "false";
}

void translate_retries(Settings& settings, Translation& plain) {
  const Settings::Patterns all{"autoretry_for", "max_retries", "countdown", "default_retry_delay",
                               "retry_*"};
  const bool is_endless = settings.has({"max_retries"}) && settings.find("max_retries") == nullptr;
  std::int64_t retries =
      settings.whole("max_retries", is_endless ? kEndlessRetries : 3, 0, kEndlessRetries);
  Duration countdown = settings.time(
      "countdown", settings.time("default_retry_delay", 180 * kSecond, kSecond), kSecond);
  if (const YamlNode* options = settings.find("retry_kwargs")) {
    MapReader::read(*options, "retry_kwargs", [&](MapReader& map) {
      map.optional("max_retries", retries, [](const YamlNode& node) {
        return is_none(node) ? kEndlessRetries : as_integer(node, 0, kEndlessRetries);
      });
      map.optional("countdown", countdown,
                   [](const YamlNode& node) { return as_time(node, kSecond); });
    });
  }
  const std::string waits = pauses(settings, countdown);
  settings.find("autoretry_for");
  if (std::ranges::any_of(settings.matching({"autoretry_for"}), asks_for_no_retry) ||
      std::ranges::all_of(settings.matching(all), asks_for_no_retry) || retries == 0) {
    return;
  }
  plain.set("retry",
            fmt::format("{{attempts: {}, {}, via: {{using: due_in}}}}", retries + 1, waits), all);
}

void translate_connection(Settings& settings, Translation& plain) {
  // The heartbeat is the lower of Celery's setting and the broker's 60 s.
  const Duration heartbeat = settings.time("broker_heartbeat", 0, kSecond);
  if (settings.has({"broker_heartbeat"})) {
    plain.set("heartbeat", heartbeat == 0 ? "false" : duration_text(std::min(heartbeat, kMinute)),
              {"broker_heartbeat"});
  }
  const std::int64_t attempts = settings.whole("broker_connection_max_retries", 0, 0, 1'000'000);
  if (!settings.flag("broker_connection_retry", true)) {
    plain.set("reconnect", "false", {"broker_connection_retry"});
  } else if (attempts > 0) {
    plain.set("reconnect", fmt::format("{{attempts: {}}}", attempts),
              {"broker_connection_max_retries"});
  }
}

void refuse_or_ignore_the_rest(Settings& settings, Translation& plain) {
  settings.refuse({"task_time_limit", "task_soft_time_limit"},
                  "remove it if no task runs that long, or cap the tasks' `work` at it");
  settings.refuse({"worker_max_tasks_per_child", "worker_max_memory_per_child"},
                  "remove it, and add what restarts cost a task to the consumer's `service`");
  settings.refuse({"autoscale", "worker_autoscale"},
                  "compare its least and its most as worker_concurrency");
  settings.refuse({"task_queues"},
                  "list the worker's queues under `queue`, and their arguments under `queues`");
  settings.refuse({"expires"}, "give the producer an `expiration`");
  settings.refuse({"task_always_eager", "worker_eta_task_limit", "worker_soft_shutdown_timeout",
                   "worker_deduplicate_successful_tasks",
                   "worker_cancel_long_running_tasks_on_connection_loss"},
                  "remove it to see the workers without it");
  if (plain.reads_quorum_queue()) {
    settings.refuse({"task_default_exchange_type"},
                    "with quorum queues it turns on native delayed delivery, so remove it",
                    "direct");
  }
  for (const Setting* url : settings.matching({"broker_url"})) {
    if (url->value.text.starts_with("redis") || url->value.text.starts_with("sqs")) {
      plain.fail({"broker_url"}, "broker_url names a broker other than RabbitMQ",
                 "remove it to see these workers on RabbitMQ");
    }
  }
  settings.ignore({"task_reject_on_worker_lost", "worker_lost_wait"},
                  "here: a crash ends the whole worker, never one process of its pool");
  settings.ignore({"beat_*", "celerybeat_*"}, "here: write each periodic task as a producer");
  settings.ignore({"broker_*",
                   "result_*",
                   "task_result_*",
                   "redis_*",
                   "database_*",
                   "cache_*",
                   "cassandra_*",
                   "mongodb_*",
                   "elasticsearch_*",
                   "s3_*",
                   "security_*",
                   "event_*",
                   "control_*",
                   "accept_content",
                   "timezone",
                   "enable_utc",
                   "imports",
                   "include",
                   "bind",
                   "name",
                   "*log_*",
                   "*loglevel",
                   "*hijack_root_logger",
                   "*redirect_stdouts*",
                   "*send_*event*",
                   "*compression",
                   "task_serializer",
                   "task_ignore_result",
                   "task_track_started",
                   "task_store_*",
                   "task_eager_*",
                   "task_protocol",
                   "task_publish_retry*",
                   "task_remote_tracebacks",
                   "task_create_missing_queues",
                   "task_default_exchange",
                   "task_default_exchange_type",
                   "task_default_routing_key",
                   "worker_direct",
                   "worker_state_db",
                   "worker_timer*",
                   "worker_pool_restarts",
                   "worker_pool_putlocks",
                   "worker_proc_alive_timeout",
                   "worker_enable_remote_control",
                   "worker_disable_prefetch"});
}

void translate(Settings& settings, Translation& plain) {
  translate_queues(settings, plain);
  translate_tasks(settings, plain);
  translate_prefetch(settings, plain, translate_pool(settings, plain));
  translate_acks(settings, plain);
  translate_retries(settings, plain);
  translate_connection(settings, plain);
  refuse_or_ignore_the_rest(settings, plain);
}

}  // namespace

Framework describe() {
  return {.name = "celery",
          .version = "Celery 5.2.6",
          .has_nested_settings = false,
          .respell = respell,
          .route = route,
          .translate = translate,
          .alternatives = {
              {"celery-defaults", "{task_acks_late: false, worker_prefetch_multiplier: 4}"},
              {"multiplier-1", "{worker_prefetch_multiplier: 1}"},
              {"acks-late", "{task_acks_late: true}"},
              {"acks-late-multiplier-1", "{task_acks_late: true, worker_prefetch_multiplier: 1}"}}};
}

}  // namespace brokersim::frameworks::celery
