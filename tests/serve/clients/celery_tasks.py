"""A Celery application. Run as a program, it calls its tasks on a worker and prints the results."""

import os

from celery import Celery

app = Celery("celery_tasks", broker=os.environ["AMQP_URL"], backend="rpc://")
app.conf.update(task_acks_late=True, broker_transport_options={"confirm_publish": True})


@app.task(name="flaky", bind=True, max_retries=2)
def flaky(self, failures):
    if self.request.retries < failures:
        raise self.retry(exc=TimeoutError("no luck"), countdown=0.1)
    return f"done after {self.request.retries} retries"


if __name__ == "__main__":
    for result in [flaky.delay(failures) for failures in (0, 2, 3)]:
        print(result.get(timeout=60, propagate=False))
    # Remote control goes through a fanout exchange and a queue for the replies.
    print(*app.control.ping(timeout=30, limit=1)[0].values())
