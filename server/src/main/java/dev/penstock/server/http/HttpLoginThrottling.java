package dev.penstock.server.http;

import dev.penstock.server.access.ClientAddress;
import dev.penstock.server.access.LoginThrottle;
import dev.penstock.server.access.TrustedProxies;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.io.EofException;
import org.eclipse.jetty.server.Components;
import org.eclipse.jetty.server.ConnectionMetaData;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.Callback;

/** Puts a port's checks of passwords or signatures through a {@link LoginThrottle}. A request that waits holds no thread. */
public final class HttpLoginThrottling {
    /**
     * The name of a connection attribute. It holds the address and the user that signed in with the connection's last
     * request.
     */
    private static final String SIGNED_IN = HttpLoginThrottling.class.getName();

    public enum Verdict {
        RIGHT,
        WRONG,
        /** It was not checked, since too many attempts of its source are waiting. */
        TOO_MANY
    }

    private final LoginThrottle throttle;
    private final TrustedProxies proxies;

    public HttpLoginThrottling(LoginThrottle throttle, TrustedProxies proxies) {
        this.throttle = throttle;
        this.proxies = proxies;
    }

    ClientAddress source(Request request) {
        InetSocketAddress peer =
                (InetSocketAddress) request.getConnectionMetaData().getRemoteSocketAddress();
        return ClientAddress.of(
                proxies.client(peer.getAddress(), request.getHeaders().getValuesList(HttpHeader.X_FORWARDED_FOR)));
    }

    /**
     * Checks a secret. The future is already complete, or completes later on one of Jetty's threads.
     *
     * @param name a configured name or a fixed label, which the log may show
     */
    public CompletableFuture<Verdict> check(
            Request request, String name, Function<ClientAddress, CompletableFuture<Boolean>> isRight) {
        ClientAddress source = source(request);
        ConnectionMetaData connection = request.getConnectionMetaData();
        String identity = source.host() + " " + name;
        // A connection that has signed in skips the throttle, even while someone at its address is guessing. One wrong
        // password ends that, so a guesser who shares a proxy's connection gains only one free guess.
        if (identity.equals(connection.removeAttribute(SIGNED_IN))
                && isRight.apply(source).getNow(false)) {
            connection.setAttribute(SIGNED_IN, identity);
            return CompletableFuture.completedFuture(Verdict.RIGHT);
        }
        CompletableFuture<Verdict> verdict = new CompletableFuture<>();
        LoginThrottle.Attempt attempt = throttle.begin(
                        source,
                        name,
                        () -> dropIfGone(connection.getConnection().getEndPoint(), verdict))
                .orElse(null);
        if (attempt == null) {
            return CompletableFuture.completedFuture(Verdict.TOO_MANY);
        }
        CompletableFuture<Boolean> check = isRight.apply(source);
        boolean isHashed = !check.isDone();
        CompletableFuture<Boolean> unused = check.whenComplete((right, failure) -> {
            if (failure != null) {
                verdict.completeExceptionally(failure);
                return;
            }
            Duration delay = attempt.delay(right);
            Runnable answer = () -> {
                attempt.end();
                connection.setAttribute(SIGNED_IN, right ? identity : "");
                verdict.complete(right ? Verdict.RIGHT : Verdict.WRONG);
            };
            if (delay.isZero() && !isHashed) {
                answer.run();
            } else {
                Components server = request.getComponents();
                server.getScheduler().schedule(() -> server.getExecutor().execute(answer), delay);
            }
        });
        return verdict.whenComplete((result, failure) -> {
            if (failure != null) {
                check.cancel(false);
                attempt.end();
            }
        });
    }

    /** The connection is closed, since a client that has shut down only its own side could still read the answer. */
    private static boolean dropIfGone(EndPoint endPoint, CompletableFuture<Verdict> verdict) {
        if (!DisconnectDetector.hasDisconnected(endPoint)) {
            return false;
        }
        endPoint.close();
        verdict.completeExceptionally(new EofException("The client has hung up"));
        return true;
    }

    /**
     * Continues a request when its verdict arrives. An exception fails the request, as it would inside a Jetty handler.
     */
    public static <T> void then(CompletableFuture<T> verdict, Callback callback, Consumer<T> next) {
        CompletableFuture<Void> unused = verdict.thenAccept(next).whenComplete((done, failure) -> {
            if (failure != null) {
                callback.failed(Objects.requireNonNullElse(failure.getCause(), failure));
            }
        });
    }
}
