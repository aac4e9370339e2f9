# The patterns of RabbitMQ's six tutorials. The argument is the broker's URL.
require 'bunny'

def subscribe(channel, queue)
  inbox = Thread::Queue.new
  channel.basic_consume(queue) { |*delivery| inbox << delivery }
  inbox
end

def take(channel, inbox)
  inbox.pop.tap { |info, _, _| channel.ack(info.delivery_tag) }
end

def route(channel, type, bindings, keys)
  exchange = channel.exchange(type, type: type)
  queues = bindings.map { |key| channel.queue('', exclusive: true).bind(exchange, routing_key: key) }
  keys.each { |key| exchange.publish(key, routing_key: key) }
  queues.each do |queue|
    queue.publish('end')
    inbox = subscribe(channel, queue.name)
    line = "#{type}:"
    line += " #{take(channel, inbox).last}" until line.end_with?(' end')
    puts line
  end
end

connection = Bunny.new(ARGV[0]).start
channel = connection.create_channel
channel.queue('hello', durable: true).publish('Hello World!')
puts "hello: #{take(channel, subscribe(channel, 'hello')).last}"

tasks = channel.queue('tasks', durable: true)
%w[1 2 3].each { |task| tasks.publish(task, persistent: true) }
dying, worker = Array.new(2) { connection.create_channel.tap { |one| one.prefetch(1) } }
subscribe(dying, 'tasks').pop
inbox = subscribe(worker, 'tasks')
3.times do |done|
  dying.close if done == 2
  info, _, body = take(worker, inbox)
  puts "work: #{body}#{' again' if info.redelivered?}"
end

route(channel, 'fanout', ['', ''], %w[news])
route(channel, 'direct', %w[error info], %w[info debug error])
route(channel, 'topic', %w[kern.* #.error], %w[kern.error kern.a.error cron.info])

server = connection.create_channel
server.queue('squares', durable: true)
replies = channel.queue('', exclusive: true).name
channel.default_exchange.publish('12', routing_key: 'squares', correlation_id: 'call-1', reply_to: replies)
_, call, number = take(server, subscribe(server, 'squares'))
server.default_exchange.publish((number.to_i**2).to_s, routing_key: call.reply_to, correlation_id: call.correlation_id)
_, reply, square = take(channel, subscribe(channel, replies))
puts "rpc: #{reply.correlation_id} #{square}"
connection.close
