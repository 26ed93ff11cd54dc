// Shardy restates shardings as text in frontend attributes, which must follow a rewrite.
#pragma once

#include <string_view>

#include "ir/module.h"
#include "sharding/slot.h"

namespace hlotool {

// Attributes of the module, each with one sharding for every array.
inline constexpr std::string_view kShardyParameterList = "xla.sdy.tuple_args_shardings";
inline constexpr std::string_view kShardyResultList = "xla.sdy.tuple_results_shardings";

// Gives the list `name`, if it describes the leaves of `top`, an entry for each shard.
void UpdateShardyList(Module& module, std::string_view name, const Slot& top);

// Of a parameter that is cut: without the one that restates the sharding of the whole.
FrontendAttributes WithoutShardyShardings(FrontendAttributes attributes);

}  // namespace hlotool
