%% Makes a node dial its peers through the proxy in nodes.py. A node is named after its AMQP port.
-module(proxied_epmd).
-export([start_link/0, register_node/3, port_please/2, names/1, address_please/3]).

start_link() -> erl_epmd:start_link().
register_node(Name, Port, Family) -> erl_epmd:register_node(Name, Port, Family).
port_please(Name, Host) -> erl_epmd:port_please(Name, Host).
names(Host) -> erl_epmd:names(Host).

address_please("n" ++ Peer, _Host, _Family) ->
    {ok, Proxy} = inet:parse_address(os:getenv("PROXY_HOST")),
    {ok, Proxy, list_to_integer(Peer) + 2, 6};
address_please(Name, Host, Family) ->
    erl_epmd:address_please(Name, Host, Family).
