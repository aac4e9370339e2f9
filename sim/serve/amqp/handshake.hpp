#pragma once

#include <optional>
#include <string>

#include "engine/version.hpp"
#include "sim/wire/frames.hpp"

namespace brokersim::serve {

/// The release of RabbitMQ that the engine follows, such as 4.2.5.
const char* release_of(engine::Version version);

/// What a server of that version says first.
wire::ConnectionStart greeting(engine::Version version);

struct Login {
  std::string user;
  std::string password;
};

/// Nothing for a mechanism that was not offered, or a response that does not fit it.
std::optional<Login> login_of(const wire::ConnectionStartOk& method, engine::Version version);

/// Whether the client has said that it understands an extension.
bool has_capability(const engine::Table& client_properties, std::string_view name);

}  // namespace brokersim::serve
