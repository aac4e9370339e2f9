#include "sim/scenario/definitions/forms.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "sim/input/text.hpp"

namespace brokersim {
namespace {

constexpr const char* kExportInstead =
    "run `rabbitmqctl export_definitions definitions.json` on a broker that has this topology, or "
    "download the definitions from its management page, and give that file to `brokersim import`";

/// Whether a line begins with one of these.
bool has_line(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) {
    return text.starts_with(start) || holds_any(text, {"\n" + std::string(start)});
  });
}

bool is_terraform(std::string_view text, const std::filesystem::path& file) {
  const std::string name = lower_case(file.filename().string());
  const bool is_named =
      std::ranges::any_of(std::vector{".tf", ".tf.json", ".tfvars", ".tfstate", ".tofu", ".hcl"},
                          [&](const char* end) { return name.ends_with(end); });
  return is_named || has_line(text, {"resource \"", "provider \"", "module \"", "terraform {"}) ||
         (text.starts_with('{') && holds_any(text, {"\"terraform_version\""}));
}

Form form_in_braces(std::string_view text) {
  const bool is_export = holds_any(text, {"\"rabbit_version\"", "\"users\"", "\"apiVersion\""});
  // A scenario may be written in braces too, but has a duration.
  if (!is_export && holds_any(text, {"\"duration\"", "duration:"})) return Form::scenario;
  return Form::json;
}

/// Whether every line is a comment or `key = value`, and one is the latter.
bool is_conf_text(std::string_view text) {
  bool has_setting = false;
  for (const std::string_view whole_line : split(text, '\n')) {
    const std::string_view line = trimmed(whole_line);
    if (line.empty() || line.starts_with('#')) continue;
    if (line.find('=') >= line.find(':')) return false;
    has_setting = true;
  }
  return has_setting && holds_any(text, {"_", "listeners."});
}

}  // namespace

bool holds_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

std::string_view without_byte_order_mark(std::string_view bytes) {
  return bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

bool mentions_rabbitmq_topology(std::string_view text) {
  return holds_any(text, {"rabbitmq", "RabbitMQ", "rabbit_version", "efinition", "defs.json",
                          "vhost", "auto_delete", "extraConfig", "\"queues\"", "\"exchanges\""});
}

Form form_of(std::string_view bytes, const std::filesystem::path& file) {
  const std::string_view text = trimmed(without_byte_order_mark(bytes));
  if (has_line(text, {"duration:"})) return Form::scenario;
  if (is_terraform(text, file)) return Form::terraform;
  if (has_line(text, {"asyncapi:", "\"asyncapi\":", "'asyncapi':"}) ||
      (text.starts_with('{') && holds_any(text, {"\"asyncapi\":"})))
    return Form::asyncapi;
  if (text.starts_with("{{")) return Form::yaml;
  if (text.starts_with('{')) return form_in_braces(text);
  if (file.extension() == ".conf") return Form::conf;
  if (holds_any(text, {"apiVersion:", "\"apiVersion\"", "extraSecrets:", "loadDefinition:"}))
    return Form::yaml;
  if (has_line(text, {"producers:", "consumers:", "\"duration\":", "'duration':"}))
    return Form::scenario;
  // An export may be under a comment.
  if (has_line(text, {"{"}) && holds_any(text, {"\"rabbit_version\"", "\"users\""}))
    return Form::json;
  if (is_conf_text(text)) return Form::conf;
  const bool has_definitions = holds_any(text, {"definitions:", "rabbit_version:"}) &&
                               holds_any(text, {"name:", "\"name\"", "enabled:"}) &&
                               holds_any(text, {"- ", "\"name\"", "enabled:"});
  const bool has_lists = has_line(text, {"queues:", "exchanges:", "vhosts:"}) &&
                         holds_any(text, {"- name:", "- {name:", "- vhost:", "- arguments:"});
  const bool is_of_chart =
      holds_any(text, {"replicaCount:", "extraConfig", "rabbitmqUsername:", ".json: ", "image:"}) ||
      has_line(text, {"rabbitmq:", "auth:"});
  const bool is_scenario = holds_any(text, {"duration:"}) && !is_of_chart;
  return !is_scenario && (has_definitions || has_lists || is_of_chart) ? Form::yaml
                                                                       : Form::scenario;
}

void refuse_unread_form(Form form, const Origin& source) {
  if (form == Form::terraform)
    throw InputError(source, "this is Terraform, which brokersim does not read", kExportInstead);
  if (form == Form::asyncapi) {
    throw InputError(source,
                     "this is an AsyncAPI document, which describes an application and not all "
                     "of a broker's topology",
                     kExportInstead);
  }
}

void require_scenario(std::string_view bytes, const std::filesystem::path& file) {
  const Form form = form_of(bytes, file);
  const Origin source = origin_named(file.string());
  refuse_unread_form(form, source);
  // In a YAML file, braces more likely hold a scenario that lacks its duration.
  if (form == Form::scenario ||
      (form == Form::json && file.extension() != ".json" && !holds_any(bytes, {"\"users\""})))
    return;
  throw InputError(source,
                   form == Form::json   ? "this is a definitions file, not a scenario"
                   : form == Form::conf ? "this is a rabbitmq.conf, not a scenario"
                                        : "this has no `duration`, and looks like manifests, Helm "
                                          "values or definitions, not a scenario",
                   "make a scenario of it with `brokersim import`");
}

InputError unrendered_template(const Origin& origin) {
  return {origin, "this is a template, whose {{ }} are not filled in",
          "render it, as with `helm template NAME CHART -f values.yaml > rendered.yaml`, and give "
          "that file"};
}

}  // namespace brokersim
