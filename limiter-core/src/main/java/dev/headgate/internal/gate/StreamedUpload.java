package dev.headgate.internal.gate;

import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.nio.ByteBuffer;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Notices when a request's body of unknown length ends sooner than it did on an earlier attempt, as a stream that has
 * been read once does. The client checks a known length itself.
 *
 * <p>Only lengths are compared. A stream of which earlier attempts took less than half ends later, and is not noticed.
 */
final class StreamedUpload {
    private final HttpRequest request;
    private final AtomicLong mostBytes = new AtomicLong();

    StreamedUpload(HttpRequest request) {
        this.request = request;
    }

    /** The request for one attempt. */
    HttpRequest watched(Runnable whenShort) {
        BodyPublisher body = request.bodyPublisher().orElse(null);
        if (body == null || body.contentLength() >= 0) {
            return request;
        }
        Flow.Publisher<ByteBuffer> counted = client -> body.subscribe(new Count(client, whenShort));
        return HttpRequest.newBuilder(request, (name, value) -> true)
                .method(request.method(), HttpRequest.BodyPublishers.fromPublisher(counted))
                .build();
    }

    private final class Count implements Flow.Subscriber<ByteBuffer> {
        private final Flow.Subscriber<? super ByteBuffer> client;
        private final Runnable whenShort;
        private long bytes;

        Count(Flow.Subscriber<? super ByteBuffer> client, Runnable whenShort) {
            this.client = client;
            this.whenShort = whenShort;
        }

        @Override
        public void onSubscribe(Flow.Subscription subscription) {
            client.onSubscribe(subscription);
        }

        @Override
        public void onNext(ByteBuffer part) {
            bytes += part.remaining();
            mostBytes.accumulateAndGet(bytes, Math::max);
            client.onNext(part);
        }

        @Override
        public void onError(Throwable thrown) {
            ended();
            client.onError(thrown);
        }

        @Override
        public void onComplete() {
            ended();
            client.onComplete();
        }

        private void ended() {
            if (bytes < mostBytes.get()) {
                whenShort.run();
            }
        }
    }
}
