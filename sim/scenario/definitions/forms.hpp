#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string_view>

#include "sim/input/input_error.hpp"

// Tells what kind of file a text is, however broken, so that it gets the right reader's advice.

namespace brokersim {

enum class Form : std::uint8_t {
  /// Also whatever shows no sign of another form.
  scenario,
  /// RabbitMQ's export, or manifests as JSON.
  json,
  /// Kubernetes manifests, Helm values, or definitions written in YAML.
  yaml,
  conf,
  terraform,
  asyncapi
};

Form form_of(std::string_view bytes, const std::filesystem::path& file);

/// Throws InputError, which says how to export definitions instead, for Terraform and AsyncAPI.
void refuse_unread_form(Form form, const Origin& source);
/// Throws InputError, which says what the file is for, unless it is a scenario.
void require_scenario(std::string_view bytes, const std::filesystem::path& file);

InputError unrendered_template(const Origin& origin);

/// Whether YAML text may hold a topology or a broker's settings, and so is worth parsing.
bool mentions_rabbitmq_topology(std::string_view text);
bool holds_any(std::string_view text, std::initializer_list<std::string_view> parts);
std::string_view without_byte_order_mark(std::string_view bytes);

}  // namespace brokersim
