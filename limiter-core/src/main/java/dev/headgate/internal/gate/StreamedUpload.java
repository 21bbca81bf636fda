package dev.headgate.internal.gate;

import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.nio.ByteBuffer;
import java.util.concurrent.Flow;

/** Counts the bytes of a JDK request's body of unknown length. The client checks a known length itself. */
final class StreamedUpload {
    private final HttpRequest request;
    private final UploadLengths lengths = new UploadLengths();

    StreamedUpload(HttpRequest request) {
        this.request = request;
    }

    /** The request for one attempt. */
    HttpRequest watched(Runnable whenShort) {
        BodyPublisher body = request.bodyPublisher().orElse(null);
        if (body == null || body.contentLength() >= 0) {
            return request;
        }
        Flow.Publisher<ByteBuffer> counted = client -> body.subscribe(new Count(client, lengths.next(whenShort)));
        return HttpRequest.newBuilder(request, (name, value) -> true)
                .method(request.method(), HttpRequest.BodyPublishers.fromPublisher(counted))
                .build();
    }

    private static final class Count implements Flow.Subscriber<ByteBuffer> {
        private final Flow.Subscriber<? super ByteBuffer> client;
        private final UploadLengths.Tally tally;

        Count(Flow.Subscriber<? super ByteBuffer> client, UploadLengths.Tally tally) {
            this.client = client;
            this.tally = tally;
        }

        @Override
        public void onSubscribe(Flow.Subscription subscription) {
            client.onSubscribe(subscription);
        }

        @Override
        public void onNext(ByteBuffer part) {
            tally.add(part.remaining());
            client.onNext(part);
        }

        @Override
        public void onError(Throwable thrown) {
            tally.ended();
            client.onError(thrown);
        }

        @Override
        public void onComplete() {
            tally.ended();
            client.onComplete();
        }
    }
}
