#include "sim/serve/management/import.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "sim/scenario/declarer.hpp"
#include "sim/serve/management/api_channel.hpp"
#include "sim/serve/management/items.hpp"

namespace brokersim::serve::api {
namespace {

constexpr const char* kLimitsWarning =
    "An import's limits of users and virtual hosts are not enforced.";
constexpr const char* kLinksWarning =
    "An import's shovels and federation upstreams are left out. They run only from serve's FILE.";

std::string name_in(const Json& item) {
  require_keys(item, {"name"});
  return text_in(item, "name");
}

const Json& section_in(const Json& definitions, const char* name) {
  const Json& section = member(definitions, name);
  if (section.is_null() || section.is_array()) return section;
  throw bad_request(fmt::format("{} must be a list", name));
}

engine::Binding read_binding_item(const Json& item) {
  require_keys(item, {"source", "destination", "destination_type"});
  const std::string type = text_in(item, "destination_type");
  if (type != "queue" && type != "exchange") {
    throw bad_request("destination_type must be queue or exchange");
  }
  return {text_in(item, "source"), text_in(item, "destination"),
          type == "queue" ? engine::DestinationType::queue : engine::DestinationType::exchange,
          checked_name(text_in(item, "routing_key")), table_in(item, "arguments")};
}

/// What definitions add to one virtual host.
struct Additions {
  std::string default_queue_type;
  std::vector<engine::Policy> policies;
  /// Exchanges, queues and then bindings.
  std::vector<engine::Method> methods;
};

class Import {
 public:
  explicit Import(Call& call)
      : call_(call),
        services_(call.services),
        access_(services_.access),
        cluster_name_(services_.cluster_name),
        scratch_{services_.broker.scenario().broker.version} {}

  void check(const Json& definitions) {
    if (!call_.has("vhost")) check_cluster(definitions);
    note_limits(definitions);
    for (const Json& item : section_in(definitions, "parameters")) {
      const std::string component = text_in(item, "component");
      if (component == "operator_policy") {
        add_policy(item, read_policy(name_in(item), member(item, "value"), true));
      } else if (component == "vhost-limits") {
        warnings_.insert(kLimitsWarning);
      } else if (component == "shovel" || component.starts_with("federation-upstream")) {
        warnings_.insert(kLinksWarning);
      } else {
        throw unsupported(fmt::format("parameters of the kind '{}'", component));
      }
    }
    for (const Json& item : section_in(definitions, "policies")) {
      add_policy(item, read_policy(name_in(item), item, false));
    }
    for (const Json& item : section_in(definitions, "exchanges")) add_exchange(item);
    for (const Json& item : section_in(definitions, "queues")) add_queue(item);
    for (const Json& item : section_in(definitions, "bindings")) {
      const engine::Binding binding = read_binding_item(item);
      add(vhost_of(item), engine::Bind{binding}, BindingSpec{vhost_of(item), binding});
    }
  }

  void apply() {
    if (!services_.first_running_node()) throw unavailable("no node is running");
    services_.access = access_;
    services_.cluster_name = cluster_name_;
    engine::Broker& engine = services_.broker.engine();
    for (const auto& [name, added] : additions_) {
      const engine::VhostId vhost = engine.vhost(name, engine::Keep::while_used);
      require_ok(engine.set_default_queue_type(vhost, added.default_queue_type));
      for (const engine::Policy& policy : added.policies)
        require_ok(engine.set_policy(vhost, policy));
    }
    for (const auto& [name, added] : additions_) {
      ApiChannel channel(call_, name);
      channel.ignore_permissions();
      for (const engine::Method& method : added.methods) channel.run(method);
    }
  }

  [[nodiscard]] const std::set<std::string>& warnings() const { return warnings_; }

 private:
  void note_limits(const Json& item) {
    if (!member(item, "limits").empty()) warnings_.insert(kLimitsWarning);
  }

  void check_cluster(const Json& definitions) {
    for (const Json& item : section_in(definitions, "users")) note_limits(item);
    for (const char* section : kAccessSections) {
      for (const Json& item : section_in(definitions, section)) {
        import_access_item(access_, section, item);
      }
    }
    for (const Json& item : section_in(definitions, "vhosts")) {
      const std::string name = name_in(item);
      note_limits(item);
      open(name, read_default_queue_type(item));
      const Access::Key key{name, call_.user.name};
      if (!services_.access.vhosts().contains(name) && !access_.permissions().contains(key)) {
        access_.set_permissions(key, Permissions::all());
      }
    }
    for (const Json& item : section_in(definitions, "global_parameters")) {
      if (name_in(item) == "cluster_name") cluster_name_ = text_in(item, "value");
    }
  }

  /// Gives the copy what the virtual host has already, which new bindings may name.
  void open(const std::string& vhost, std::string default_queue_type = "") {
    if (additions_.contains(vhost)) return;
    const engine::Inspector present = services_.inspector();
    for (const engine::ExchangeView& exchange : present.exchanges(vhost)) {
      declarer_.declare(ExchangeSpec{.vhost = vhost, .declaration = *exchange.declaration});
    }
    for (const engine::QueueView& queue : present.queues(vhost)) {
      if (!queue.owner)
        declarer_.declare(QueueSpec{.vhost = vhost, .declaration = *queue.declaration});
    }
    if (default_queue_type.empty()) {
      const auto existing = present.vhost(vhost);
      default_queue_type = existing ? existing->default_queue_type : "classic";
    }
    declarer_.declare(VhostSpec{vhost, default_queue_type});
    additions_[vhost].default_queue_type = default_queue_type;
  }

  std::string vhost_of(const Json& item) {
    if (!call_.has("vhost")) require_keys(item, {"vhost"});
    const std::string name = call_.has("vhost") ? call_["vhost"] : text_in(item, "vhost");
    if (!access_.vhosts().contains(name)) {
      throw bad_request(
          fmt::format("Please create virtual host \"{}\" prior to importing definitions.", name));
    }
    open(name);
    return name;
  }

  template <typename Spec>
  void try_on_copy(const Spec& spec) {
    const engine::Status status = declarer_.declare(spec);
    if (!status.ok()) throw bad_request(status.refusal().text);
  }

  template <typename Spec>
  void add(const std::string& vhost, engine::Method method, const Spec& spec) {
    try_on_copy(spec);
    additions_[vhost].methods.push_back(std::move(method));
  }

  void add_policy(const Json& item, const engine::Policy& policy) {
    const std::string vhost = vhost_of(item);
    try_on_copy(PolicySpec{.vhost = vhost, .policy = policy});
    additions_[vhost].policies.push_back(policy);
  }

  // As in RabbitMQ, these pass over what exists, and over reserved names.
  void add_exchange(const Json& item) {
    const std::string vhost = vhost_of(item);
    const engine::ExchangeDeclaration exchange = read_exchange(name_in(item), item, true);
    if (exchange.name.starts_with("amq.")) return;
    if (scratch_.broker.inspector().exchange(vhost, exchange.name)) return;
    // The copy has every plugin.
    if (exchange.type == "x-delayed-message" && !services_.broker.has_delay_plugin()) {
      throw unsupported("x-delayed-message exchanges unless serve is started with --delay-plugin");
    }
    add(vhost, exchange, ExchangeSpec{.vhost = vhost, .declaration = exchange});
  }

  void add_queue(const Json& item) {
    const std::string vhost = vhost_of(item);
    engine::QueueDeclaration queue = read_queue(name_in(item), item, true);
    if (queue.name.starts_with("amq.") || services_.inspector().queue(vhost, queue.name) ||
        scratch_.broker.inspector().queue(vhost, queue.name)) {
      return;
    }
    // Some versions export this word for a queue that was declared with no type.
    std::erase(queue.arguments,
               engine::Table::value_type{"x-queue-type", {std::string("undefined")}});
    add(vhost, queue, QueueSpec{.vhost = vhost, .declaration = queue});
  }

  Call& call_;
  Services& services_;
  Access access_;
  std::string cluster_name_;
  ScratchBroker scratch_;
  Declarer declarer_{scratch_.broker};
  std::map<std::string, Additions> additions_;
  std::set<std::string> warnings_;
};

}  // namespace

void import_access_item(Access& access, std::string_view section, const Json& item) {
  if (section == "users") return access.set_user(read_user(name_in(item), item));
  if (section == "vhosts") {
    const std::string name = checked_name(name_in(item));
    return access.set_vhost(name, read_vhost_notes(item, {}));
  }
  require_keys(item, {"vhost", "user"});
  const std::string vhost = text_in(item, "vhost");
  const std::string user = text_in(item, "user");
  require_ok(section == "permissions"
                 ? access.set_permissions({vhost, user}, read_permissions(item))
                 : access.set_topic_permissions({vhost, user, text_in(item, "exchange")},
                                                read_topic_permissions(item)));
}

std::set<std::string> import_definitions(Call& call) {
  Import plan(call);
  plan.check(parse_object(call.request.body, "failed_to_parse_json"));
  plan.apply();
  return plan.warnings();
}

}  // namespace brokersim::serve::api
