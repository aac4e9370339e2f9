import com.rabbitmq.client.*;
import java.io.IOException;
import java.util.*;
import java.util.concurrent.*;

/** The patterns of RabbitMQ's six tutorials. The argument is the broker's URL. */
public class Tutorials {
  record Got(String body, Envelope envelope, AMQP.BasicProperties properties) {}

  static Connection connection;
  static Channel channel;

  static BlockingQueue<Got> subscribe(Channel on, String queue) throws IOException {
    var inbox = new LinkedBlockingQueue<Got>();
    on.basicConsume(queue, false, new DefaultConsumer(on) {
      @Override
      public void handleDelivery(String tag, Envelope envelope, AMQP.BasicProperties properties, byte[] body) {
        inbox.add(new Got(new String(body), envelope, properties));
      }
    });
    return inbox;
  }

  static Got take(Channel on, BlockingQueue<Got> inbox) throws Exception {
    Got got = inbox.take();
    on.basicAck(got.envelope.getDeliveryTag(), false);
    return got;
  }

  static void work() throws Exception {
    channel.queueDeclare("tasks", true, false, false, null);
    for (String task : List.of("1", "2", "3")) {
      channel.basicPublish("", "tasks", MessageProperties.PERSISTENT_TEXT_PLAIN, task.getBytes());
    }
    Channel dying = connection.createChannel(), worker = connection.createChannel();
    dying.basicQos(1);
    worker.basicQos(1);
    subscribe(dying, "tasks").take();
    var inbox = subscribe(worker, "tasks");
    for (int done = 0; done < 3; done++) {
      if (done == 2) dying.close();
      Got got = take(worker, inbox);
      System.out.println("work: " + got.body + (got.envelope.isRedeliver() ? " again" : ""));
    }
  }

  static void route(String type, List<String> bindings, List<String> keys) throws Exception {
    channel.exchangeDeclare(type, type);
    var queues = new ArrayList<String>();
    for (String binding : bindings) {
      queues.add(channel.queueDeclare().getQueue());
      channel.queueBind(queues.get(queues.size() - 1), type, binding);
    }
    for (String key : keys) channel.basicPublish(type, key, null, key.getBytes());
    for (String queue : queues) {
      channel.basicPublish("", queue, null, "end".getBytes());
      var inbox = subscribe(channel, queue);
      String line = type + ":";
      while (!line.endsWith(" end")) line += " " + take(channel, inbox).body;
      System.out.println(line);
    }
  }

  static void rpc() throws Exception {
    Channel server = connection.createChannel();
    server.queueDeclare("squares", true, false, false, null);
    String replies = channel.queueDeclare().getQueue();
    var call = new AMQP.BasicProperties.Builder().correlationId("call-1").replyTo(replies).build();
    channel.basicPublish("", "squares", call, "12".getBytes());
    Got request = take(server, subscribe(server, "squares"));
    int number = Integer.parseInt(request.body);
    var answer = new AMQP.BasicProperties.Builder().correlationId(request.properties.getCorrelationId());
    server.basicPublish("", request.properties.getReplyTo(), answer.build(), ("" + number * number).getBytes());
    Got reply = take(channel, subscribe(channel, replies));
    System.out.println("rpc: " + reply.properties.getCorrelationId() + " " + reply.body);
  }

  public static void main(String[] arguments) throws Exception {
    var factory = new ConnectionFactory();
    factory.setUri(arguments[0]);
    try (Connection opened = factory.newConnection()) {
      connection = opened;
      channel = connection.createChannel();
      channel.queueDeclare("hello", true, false, false, null);
      channel.basicPublish("", "hello", null, "Hello World!".getBytes());
      System.out.println("hello: " + take(channel, subscribe(channel, "hello")).body);
      work();
      route("fanout", List.of("", ""), List.of("news"));
      route("direct", List.of("error", "info"), List.of("info", "debug", "error"));
      route("topic", List.of("kern.*", "#.error"), List.of("kern.error", "kern.a.error", "cron.info"));
      rpc();
    }
  }
}
