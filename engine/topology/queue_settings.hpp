#pragma once

#include <string>

#include "engine/amqp/methods.hpp"
#include "engine/amqp/refusals.hpp"
#include "engine/explanation.hpp"
#include "engine/topology/policies.hpp"
#include "engine/version.hpp"

namespace brokersim::engine {

/// The declaration as RabbitMQ records it: with its type spelt out, and transient if exclusive.
QueueDeclaration as_recorded(QueueDeclaration declaration, QueueType default_type);

// These take recorded declarations.
QueueType type_of(const QueueDeclaration& declaration);
/// Such as "quorum queue" or "stream".
std::string noun_for(QueueType type);
Status check_new_queue(const Resource& queue, const QueueDeclaration& declaration, Version version);
Status check_redeclaration(const Resource& queue, const QueueDeclaration& existing,
                           const QueueDeclaration& again, Version version);
QueueSettings effective_settings(const QueueDeclaration& declaration,
                                 const AppliedPolicies& policies, Version version);

}  // namespace brokersim::engine
