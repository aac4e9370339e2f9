#pragma once

#include <array>
#include <set>
#include <string>
#include <string_view>

#include "sim/serve/management/call.hpp"

namespace brokersim::serve::api {

/// The sections of definitions that Access holds, in the order in which they are imported.
inline constexpr std::array kAccessSections{"users", "vhosts", "permissions", "topic_permissions"};

/// Takes one item of such a section. Throws ApiError.
void import_access_item(Access& access, std::string_view section, const Json& item);

/// Imports the request's definitions, into the path's virtual host if it has one. All of them are
/// first tried on a copy, so an ApiError for a bad item leaves nothing changed. Gives a sentence
/// for each kind of item that has no effect here.
std::set<std::string> import_definitions(Call& call);

}  // namespace brokersim::serve::api
