package dev.penstock.server.peer;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.common.base.Ticker;
import dev.penstock.PenstockException;
import dev.penstock.internal.parts.replica.PeerService;
import dev.penstock.server.access.LoginThrottle;
import dev.penstock.server.access.TrustedProxies;
import dev.penstock.server.http.HttpLoginThrottling;
import dev.penstock.spi.ByteRange;
import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.PartId;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.EofException;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * Answers signed requests below {@code /<this node's id>}:
 *
 * <pre>
 * PUT  /parts/table/part/size/checksum  stores and syncs a part, and answers with a receipt
 * GET  /parts/table/part                gives a part, or 410
 * GET  /parts/table/part/start/length   gives a range of a part, or 410
 * POST /settle                          returns once all that is committed shows here
 * </pre>
 */
final class PeerRequestHandler extends Handler.Abstract {
    private static final String ID = "(\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12})";

    /** The longest that the throttle delays an answer: half of the time after which {@link PeerClient} gives up. */
    private static final Duration LONGEST_DELAY = Duration.ofSeconds(2);

    enum Route {
        PUT_PART("PUT /parts/" + ID + "/" + ID + "/([0-9]{1,18})/([0-9]{1,10})"),
        GET_PART("GET /parts/" + ID + "/" + ID),
        GET_RANGE("GET /parts/" + ID + "/" + ID + "/([0-9]{1,18})/([0-9]{1,18})"),
        SETTLE("POST /settle");

        private final Pattern pattern;

        Route(String pattern) {
            this.pattern = Pattern.compile(pattern);
        }
    }

    private record Exchange(Request request, Response response, Callback callback) {
        void answer(int status, String text) {
            response.setStatus(status);
            Content.Sink.write(response, true, text, callback);
        }
    }

    private final PeerService service;
    private final ClusterSecret secret;
    private final HttpLoginThrottling logins =
            new HttpLoginThrottling(new LoginThrottle(Ticker.systemTicker(), LONGEST_DELAY), TrustedProxies.NONE);

    PeerRequestHandler(PeerService service, ClusterSecret secret) {
        this.service = service;
        this.secret = secret;
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) {
        String signature = request.getHeaders().get(ClusterSecret.HEADER);
        Optional<Instant> signed =
                secret.signingTime(request.getMethod(), Request.getPathInContext(request), signature);
        Exchange exchange = new Exchange(request, response, callback);
        CompletableFuture<Boolean> isOverLimit = secret.isSet() && signature != null
                ? logins.check(request, "a peer", source -> completedFuture(signed.isPresent()))
                        .thenApply(HttpLoginThrottling.Verdict.TOO_MANY::equals)
                : completedFuture(false);
        HttpLoginThrottling.then(isOverLimit, callback, refused -> {
            if (refused) {
                exchange.answer(
                        HttpStatus.TOO_MANY_REQUESTS_429,
                        "Too many signatures from this address are waiting for their answer");
            } else {
                handleChecked(ClusterSecret.rejectionReason(signed, Instant.now()), exchange);
            }
        });
        return true;
    }

    private void handleChecked(Optional<String> rejection, Exchange exchange) {
        String method = exchange.request().getMethod();
        String path = Request.getPathInContext(exchange.request());
        String own = "/" + service.host();
        try {
            if (rejection.isPresent()) {
                exchange.answer(HttpStatus.FORBIDDEN_403, rejection.get());
            } else if (path.startsWith(own)) {
                route(method + " " + path.substring(own.length()), exchange);
            } else {
                exchange.answer(HttpStatus.MISDIRECTED_REQUEST_421, "Another node has this address now");
            }
        } catch (IOException | PenstockException e) {
            if (exchange.response().isCommitted()) {
                exchange.callback().failed(new EofException(e));
            } else {
                boolean gone = e instanceof NoSuchFileException && method.equals("GET");
                exchange.answer(gone ? HttpStatus.GONE_410 : HttpStatus.INTERNAL_SERVER_ERROR_500, e.toString());
            }
        }
    }

    private void route(String route, Exchange exchange) throws IOException {
        for (Route known : Route.values()) {
            Matcher parts = known.pattern.matcher(route);
            if (parts.matches()) {
                serve(known, parts, exchange);
                return;
            }
        }
        exchange.answer(HttpStatus.NOT_FOUND_404, "There is no such route");
    }

    private void serve(Route route, Matcher parts, Exchange exchange) throws IOException {
        switch (route) {
            case PUT_PART -> {
                FileChecksum contents =
                        new FileChecksum(Long.parseLong(parts.group(3)), Long.parseLong(parts.group(4)));
                long receipt = service.receive(id(parts), contents, Request.asInputStream(exchange.request()));
                exchange.answer(HttpStatus.OK_200, Long.toString(receipt));
            }
            case GET_PART -> send(service.open(id(parts)), exchange);
            case GET_RANGE -> {
                long start = Long.parseLong(parts.group(3));
                send(service.open(id(parts), new ByteRange(start, start + Long.parseLong(parts.group(4)))), exchange);
            }
            case SETTLE -> {
                service.settle();
                exchange.answer(HttpStatus.OK_200, "");
            }
        }
    }

    private static void send(InputStream bytes, Exchange exchange) throws IOException {
        try (bytes) {
            OutputStream body = new BufferedOutputStream(Content.Sink.asOutputStream(exchange.response()), 64 << 10);
            bytes.transferTo(body);
            // Closed only when it is whole, so that a failure does not look like an end.
            body.close();
        }
        exchange.callback().succeeded();
    }

    private static PartId id(Matcher route) {
        return new PartId(UUID.fromString(route.group(1)), UUID.fromString(route.group(2)));
    }
}
