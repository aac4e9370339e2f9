#include <list>
#include <memory>

#include "sim/cli/stored_sweep.hpp"
#include "sim/results/folder_lock.hpp"
#include "sim/results/shard_set.hpp"

namespace brokersim::cli {
namespace {

struct MergeOptions : OutputOptions {
  std::vector<std::string> folders;
};

ExitStatus merge_shards(const MergeOptions& options) {
  std::list<FolderLock> locks;
  for (const std::filesystem::path folder : options.folders) {
    locks.emplace_back(folder, FolderLock::Purpose::read, origin_named(folder.string()));
    std::error_code absent;
    if (!options.output || !equivalent(folder, *options.output, absent)) continue;
    throw InputError(origin_named("-o " + *options.output), "this is one of the shards",
                     "choose another folder");
  }
  const ShardSet shards = ShardSet::gather(options.folders);
  StoredSweep sweep(shards.file, {}, options);
  if (sweep.folder() != nullptr) sweep.start_folder(shards.label);
  for (std::size_t number = 1; number <= shards.folders.size(); ++number) {
    const PointStore source(shards.folders[number - 1] / "points");
    for (const std::size_t index :
         Shard{number, shards.folders.size()}.points(sweep.grid().size())) {
      sweep.store().put_packed(index, source.packed(index));
    }
  }
  return sweep.finish();
}

}  // namespace

void add_merge_command(CLI::App& app, ExitStatus& status) {
  CLI::App* command = app.add_subcommand("merge", "Join the shards of a sweep");
  command->footer(
      "Example:\n"
      "  brokersim sweep orders.yaml --shard 1/2 -o part1 --no-plots\n"
      "  brokersim sweep orders.yaml --shard 2/2 -o part2 --no-plots\n"
      "  brokersim merge part1 part2 -o results");
  auto options = std::make_shared<MergeOptions>();
  command->add_option("DIR", options->folders, "The folder of each shard, in any order")
      ->required()
      ->type_name("");
  options->add_output_to(*command);
  command->callback([options, &status] { status = merge_shards(*options); });
}

}  // namespace brokersim::cli
