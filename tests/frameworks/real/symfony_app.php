<?php
// A Symfony application. With arguments it is bin/console; with none, it sends the tasks on its input.

use Symfony\Bundle\FrameworkBundle\Console\Application;
use Symfony\Bundle\FrameworkBundle\FrameworkBundle;
use Symfony\Component\Config\Loader\LoaderInterface;
use Symfony\Component\DependencyInjection\ContainerBuilder;
use Symfony\Component\HttpKernel\Kernel;
use Symfony\Component\Messenger\Envelope;
use Symfony\Component\Messenger\Event\WorkerMessageReceivedEvent;
use Symfony\Component\Messenger\Event\WorkerStartedEvent;
use Symfony\Component\Messenger\Stamp\RedeliveryStamp;

require 'Symfony/Bundle/FrameworkBundle/autoload.php';
require 'Symfony/Component/Console/autoload.php';
require 'Symfony/Component/Messenger/autoload.php';

define('CASE_', json_decode(getenv('CASE'), true));

function note(string $event, string $message): void
{
    $line = json_encode(['event' => $event, 'message' => $message, 'time_s' => microtime(true), 'worker' => getmypid()]);
    file_put_contents(CASE_['log'], "$line\n", FILE_APPEND);
}

function sleep_until(float $time): void
{
    usleep((int) max(0, 1e6 * ($time - microtime(true))));
}

final class Task
{
    public function __construct(public string $name, public float $seconds, public int $failures) {}
}

final class Handler
{
    private int $retries = 0;

    // A worker polls from the instant on its input, since that sets the phase of its sleeps.
    public function started(): void
    {
        note('ready', '');
        sleep_until((float) fgets(STDIN));
    }

    public function received(WorkerMessageReceivedEvent $event): void
    {
        $this->retries = RedeliveryStamp::getRetryCountFromEnvelope($event->getEnvelope());
    }

    public function __invoke(Task $task): void
    {
        note('handling', $task->name);
        usleep((int) (1e6 * $task->seconds));
        if ($this->retries < $task->failures) {
            note('failed', $task->name);
            throw new RuntimeException('as the trace asks');
        }
        note('completed', $task->name);
    }
}

final class App extends Kernel
{
    public function registerBundles(): iterable
    {
        return [new FrameworkBundle()];
    }

    public function getProjectDir(): string
    {
        return dirname(CASE_['log']);
    }

    public function registerContainerConfiguration(LoaderInterface $loader): void
    {
        $loader->load(function (ContainerBuilder $container) {
            $transports = [];
            foreach (CASE_['queues'] as $queue) {
                $transports[$queue] = [
                    'dsn' => CASE_['url']."/$queue",
                    'retry_strategy' => CASE_['settings']['retry_strategy'] ?? [],
                ];
                $container->setAlias("sender.$queue", "messenger.transport.$queue")->setPublic(true);
            }
            $container->loadFromExtension('framework', ['messenger' => ['transports' => $transports]]);
            $container->register(Handler::class, Handler::class)
                ->addTag('messenger.message_handler')
                ->addTag('kernel.event_listener', ['event' => WorkerStartedEvent::class, 'method' => 'started'])
                ->addTag('kernel.event_listener', ['event' => WorkerMessageReceivedEvent::class, 'method' => 'received']);
        });
    }
}

$app = new App('prod', false);
if ($argc > 1) {
    exit((new Application($app))->run());
}
$app->boot();
foreach (CASE_['queues'] as $queue) {
    $app->getContainer()->get("sender.$queue")->setup();
}
note('ready', '');
foreach (json_decode(stream_get_contents(STDIN), true) as $task) {
    sleep_until($task['time_s']);
    $message = new Task($task['message'], $task['work_s'], $task['failures']);
    $app->getContainer()->get("sender.{$task['queue']}")->send(new Envelope($message));
}
