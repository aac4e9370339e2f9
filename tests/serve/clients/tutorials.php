<?php
// The patterns of RabbitMQ's six tutorials. The argument is the broker's URL.
require 'PhpAmqpLib/autoload.php';

use PhpAmqpLib\Connection\AMQPStreamConnection;
use PhpAmqpLib\Message\AMQPMessage;

function subscribe($channel, $queue)
{
    $inbox = new SplQueue();
    $channel->basic_consume($queue, callback: $inbox->enqueue(...));
    return $inbox;
}

function take($channel, $inbox, $acks = true)
{
    while ($inbox->isEmpty()) $channel->wait();
    $message = $inbox->dequeue();
    if ($acks) $message->ack();
    return $message;
}

function route($channel, $type, $bindings, $keys)
{
    $channel->exchange_declare($type, $type);
    $queues = [];
    foreach ($bindings as $binding) {
        $queues[] = $channel->queue_declare('', exclusive: true)[0];
        $channel->queue_bind(end($queues), $type, $binding);
    }
    foreach ($keys as $key) $channel->basic_publish(new AMQPMessage($key), $type, $key);
    foreach ($queues as $queue) {
        $channel->basic_publish(new AMQPMessage('end'), '', $queue);
        $inbox = subscribe($channel, $queue);
        $line = "$type:";
        while (!str_ends_with($line, ' end')) $line .= ' ' . take($channel, $inbox)->getBody();
        echo "$line\n";
    }
}

$url = parse_url($argv[1]);
$connection = new AMQPStreamConnection($url['host'], $url['port'], $url['user'], $url['pass'], substr($url['path'], 1));
$channel = $connection->channel();
foreach (['hello', 'tasks', 'squares'] as $queue) $channel->queue_declare($queue, durable: true, auto_delete: false);
$channel->basic_publish(new AMQPMessage('Hello World!'), '', 'hello');
echo 'hello: ', take($channel, subscribe($channel, 'hello'))->getBody(), "\n";

foreach (['1', '2', '3'] as $task) $channel->basic_publish(new AMQPMessage($task, ['delivery_mode' => 2]), '', 'tasks');
[$dying, $worker] = [$connection->channel(), $connection->channel()];
foreach ([$dying, $worker] as $one) $one->basic_qos(0, 1, false);
take($dying, subscribe($dying, 'tasks'), acks: false);
$inbox = subscribe($worker, 'tasks');
for ($done = 0; $done < 3; $done++) {
    if ($done == 2) $dying->close();
    $task = take($worker, $inbox);
    echo 'work: ', $task->getBody(), $task->isRedelivered() ? ' again' : '', "\n";
}

route($channel, 'fanout', ['', ''], ['news']);
route($channel, 'direct', ['error', 'info'], ['info', 'debug', 'error']);
route($channel, 'topic', ['kern.*', '#.error'], ['kern.error', 'kern.a.error', 'cron.info']);

$server = $connection->channel();
$replies = $channel->queue_declare('', exclusive: true)[0];
$channel->basic_publish(new AMQPMessage('12', ['correlation_id' => 'call-1', 'reply_to' => $replies]), '', 'squares');
$call = take($server, subscribe($server, 'squares'));
$square = new AMQPMessage((string) ($call->getBody() ** 2), ['correlation_id' => $call->get('correlation_id')]);
$server->basic_publish($square, '', $call->get('reply_to'));
$reply = take($channel, subscribe($channel, $replies));
echo 'rpc: ', $reply->get('correlation_id'), ' ', $reply->getBody(), "\n";
$connection->close();
