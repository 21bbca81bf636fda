package example;

import static example.LoopbackApi.loopback;
import static example.LoopbackApi.status;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headgate.GateBusyException;
import dev.headgate.Permit;
import dev.headgate.okhttp.OkHttpGateInterceptor;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.Dispatcher;
import okhttp3.Headers;
import okhttp3.MediaType;
import okhttp3.MultipartBody;
import okhttp3.OkHttp;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okio.BufferedSink;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OkHttpTest extends AdapterContract {
    private static final OkHttpClient PLAIN =
            new OkHttpClient.Builder().proxy(Proxy.NO_PROXY).build();

    private final List<Throwable> uncaught = new CopyOnWriteArrayList<>();
    private final List<Thread> dispatcherThreads = new CopyOnWriteArrayList<>();
    private final ExecutorService dispatcher = Executors.newCachedThreadPool(work -> {
        Thread thread = new Thread(work);
        thread.setUncaughtExceptionHandler((ended, e) -> uncaught.add(e));
        dispatcherThreads.add(thread);
        return thread;
    });
    private OkHttpClient client = PLAIN.newBuilder()
            .dispatcher(new Dispatcher(dispatcher))
            .addInterceptor(new OkHttpGateInterceptor(request -> gate))
            .addInterceptor(chain -> chain.proceed(chain.request()
                    .newBuilder()
                    .addHeader("X-Later", String.valueOf(later.incrementAndGet()))
                    .build()))
            .build();
    private RequestBody body = RequestBody.create("prompt", MediaType.get("text/plain"));

    @AfterEach
    void noDispatcherThreadHasCrashed() throws InterruptedException {
        dispatcher.shutdown();
        for (Thread thread : dispatcherThreads) {
            thread.join();
        }
        assertThat(uncaught).isEmpty();
    }

    private Call newCall(Map<String, String> headers) {
        return client.newCall(new Request.Builder()
                .url(url)
                .headers(Headers.of(headers))
                .post(body)
                .build());
    }

    private Call newCall() {
        return newCall(Map.of());
    }

    @Override
    CompletableFuture<OpenResponse> post(Map<String, String> headers) {
        CompletableFuture<OpenResponse> reply = new CompletableFuture<>();
        Call call = newCall(headers);
        call.enqueue(new Callback() {
            @Override
            public void onResponse(Call call, Response response) {
                reply.complete(new OpenResponse(response.code(), response.body()::byteStream, response));
            }

            @Override
            public void onFailure(Call call, IOException e) {
                reply.completeExceptionally(e);
            }
        });
        return onCancel(reply, call::cancel);
    }

    @Test
    void runsOnTheExpectedVersion() throws ReflectiveOperationException {
        assertThat(OkHttp.class.getField("VERSION").get(null)).isEqualTo(System.getProperty("expected.okhttp"));
    }

    @Test
    void aFixedGateLimitsABlockingCall() throws IOException {
        OkHttpClient.Builder builder = PLAIN.newBuilder();
        builder.addInterceptor(new OkHttpGateInterceptor(gate.withMaxWait(Duration.ZERO)));
        client = builder.build();
        try (Response unread = newCall().execute()) {
            assertThatThrownBy(newCall()::execute)
                    .isInstanceOf(IOException.class)
                    .hasCauseInstanceOf(GateBusyException.class);
        }
        assertThat(slots()).isZero();
    }

    @Test
    void cancellingAStreamThatNobodyReadsFreesItsSlot() throws IOException {
        useTheManualClock(QUICK);
        upstream.answers(upstream.unending(200, "one"));
        Call call = newCall();
        try (Response unread = call.execute()) {
            time.advance(ofSeconds(1));
            assertThat(slots()).isOne();
            call.cancel();
            time.advance(ofMillis(100));
            assertThat(slots()).isZero();
        }
    }

    @Test
    void aResponseThatIsDroppedFreesItsSlotOnceItIsCollected() throws IOException {
        useTheManualClock(QUICK);
        InputStream kept = newCall().execute().body().byteStream();
        System.gc();
        time.advance(ofSeconds(1));
        assertThat(slots()).isOne();
        assertThat(kept).hasContent("ok");
        assertThat(newCall().execute().code()).isEqualTo(200);
        soon(() -> {
            System.gc();
            time.advance(ofSeconds(1));
            assertThat(slots()).isZero();
        });
    }

    @Test
    void aCallThatIsCancelledJustBeforeItsTurnIsNotCharged() {
        Call call = newCall();
        CompletableFuture<Response> response;
        try (Permit other = limiter.tryAcquire("llm", "large")) {
            response = inThread(call::execute);
            soon(() -> assertThat(queued()).isOne());
            call.cancel();
        }
        assertThatThrownBy(response::get).hasCauseInstanceOf(IOException.class);
        slotIsFreed();
        soon(() -> assertThat(tokens()).isZero());
        assertThat(later).hasValue(0);
    }

    @Test
    void theClientsCallTimeoutEndsTheWait() {
        client = client.newBuilder().callTimeout(ofMillis(50)).build();
        try (Permit other = limiter.tryAcquire("llm", "large")) {
            assertThatThrownBy(newCall()::execute).isInstanceOf(InterruptedIOException.class);
            assertThat(queued()).isZero();
        }
    }

    @Test
    void aConnectTimeoutIsRetriedAndCostsNothing() throws IOException {
        client = client.newBuilder().connectTimeout(ofMillis(30)).build();
        List<Socket> backlog = new ArrayList<>();
        try (ServerSocket full = new ServerSocket(0, 1, loopback())) {
            assertThatThrownBy(() -> {
                        while (backlog.size() < 20) {
                            Socket socket = new Socket();
                            backlog.add(socket);
                            socket.connect(full.getLocalSocketAddress(), 100);
                        }
                    })
                    .isInstanceOf(SocketTimeoutException.class);
            url = "http://127.0.0.1:" + full.getLocalPort();
            assertThatThrownBy(newCall()::execute).isInstanceOf(SocketTimeoutException.class);
        } finally {
            for (Socket socket : backlog) {
                socket.close();
            }
        }
        assertThat(later).hasValue(3);
        assertThat(tokens()).isZero();
    }

    @Test
    void aReadTimeoutIsRetriedOnlyByARule() throws IOException {
        client = client.newBuilder().readTimeout(200, TimeUnit.MILLISECONDS).build();
        upstream.answers(upstream.heldBack(), status(200, "ok"));
        gate = gate.retryIf(failure -> !failure.retryable());
        newCall().execute().close();
        assertThat(tokens()).isEqualTo(200);
    }

    @Test
    void aRuleThatWouldRepeatAnAttemptsTimeoutIsToldWhyItCannot() {
        useTheManualClock(QUICK.withAttemptTimeout(ofSeconds(2)));
        gate = gate.retryIf(failure -> true);
        upstream.answers(upstream.heldBack());
        CompletableFuture<OpenResponse> call = post();
        soon(() -> assertThat(upstream.seen).hasSize(1));
        time.advance(ofSeconds(2));
        assertThatThrownBy(call::get).hasCauseInstanceOf(HttpTimeoutException.class);
        assertThat(warnings()).singleElement().asString().contains("readTimeout");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aOneShotBodyIsSentOnce(boolean asAPart) throws IOException {
        RequestBody oneShot = new RequestBody() {
            @Override
            public MediaType contentType() {
                return null;
            }

            @Override
            public void writeTo(BufferedSink sink) throws IOException {
                sink.writeUtf8("once");
            }

            @Override
            public boolean isOneShot() {
                return true;
            }
        };
        body = asAPart ? new MultipartBody.Builder().addPart(oneShot).build() : oneShot;
        upstream.answers(status(429, "no"));
        try (Response response = newCall().execute()) {
            assertThat(response.body().string()).isEqualTo("no");
        }
        assertThat(upstream.seen).hasSize(1);
        assertThat(warnings()).singleElement().asString().contains("can be written only once");
    }

    @Test
    void okHttpsOwnRepeatIsWarnedOf() throws IOException {
        upstream.answers(status(503, "", "Retry-After", "0"), status(200, "ok"));
        newCall().execute().close();
        assertThat(later).hasValue(1);
        assertThat(warnings()).singleElement().asString().contains("after a 503, with no permit");
    }

    @Test
    void itRefusesToBeANetworkInterceptor() {
        client = PLAIN.newBuilder()
                .addNetworkInterceptor(new OkHttpGateInterceptor(gate))
                .build();
        assertThatThrownBy(newCall()::execute).hasMessageContaining("Use addInterceptor");
    }
}
