package dev.headgate;

public final class Gate {
    Gate() {}
    public <T, X extends Exception> T call(dev.headgate.Gate.Task<T, X> task) throws X, InterruptedException, java.util.concurrent.TimeoutException { throw null; }
    public <T> java.util.concurrent.CompletableFuture<T> callAsync(java.util.function.Function<dev.headgate.Gate.Attempt, ? extends java.util.concurrent.CompletionStage<T>> task) { throw null; }
    public dev.headgate.Gate retryIf(java.util.function.Predicate<dev.headgate.Gate.Failure> rule) { throw null; }
    public <T> dev.headgate.Gate.Response<T> send(java.net.http.HttpClient client, java.net.http.HttpRequest request, java.net.http.HttpResponse.BodyHandler<T> handler) throws java.io.IOException, InterruptedException { throw null; }
    public <T> java.util.concurrent.CompletableFuture<dev.headgate.Gate.Response<T>> sendAsync(java.net.http.HttpClient client, java.net.http.HttpRequest request, java.net.http.HttpResponse.BodyHandler<T> handler) { throw null; }
    public String toString() { throw null; }
    public dev.headgate.Gate withCost(dev.headgate.Cost cost) { throw null; }
    public dev.headgate.Gate withMaxWait(java.time.Duration maxWait) { throw null; }
    public dev.headgate.Gate withRetry(dev.headgate.Retry retry) { throw null; }
    public interface Attempt {
        void answered(int status, java.util.Map<String, java.util.List<String>> headers);
        dev.headgate.Permit keepOpen();
        int number();
        void pause(java.time.Duration length);
        dev.headgate.Permit permit();
    }
    public interface Failure {
        String body();
        java.util.Optional<Throwable> exception();
        boolean retryable();
        java.util.OptionalInt status();
    }
    public interface Response<T> extends java.net.http.HttpResponse<T> {
        int attempts();
        dev.headgate.Permit permit();
    }
    @FunctionalInterface
    public interface Task<T, X extends Exception> {
        T run(dev.headgate.Gate.Attempt attempt) throws X, InterruptedException;
    }
}
