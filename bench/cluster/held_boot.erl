%% Loads RabbitMQ's code, and boots only once a file exists. That lets an outage end on time.
-module(held_boot).
-export([boot/0]).

boot() ->
    Applications = [rabbit, rabbit_common, rabbitmq_prelaunch, ra, khepri, horus, cuttlefish, osiris,
                    mnesia, ranch, compiler],
    Files = [File || Application <- Applications,
                     File <- filelib:wildcard("ebin/*.beam", code:lib_dir(Application))],
    code:ensure_modules_loaded([list_to_atom(filename:basename(File, ".beam")) || File <- Files]),
    await(os:getenv("BOOT_WHEN")),
    rabbit:boot().

await(File) ->
    filelib:is_file(File) orelse begin timer:sleep(20), await(File) end.
