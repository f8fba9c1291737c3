package dev.penstock.internal.parts.replica;

import dev.penstock.internal.meta.store.NodeLiveness;
import dev.penstock.spi.Host;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tracks which peers are up and answering. A peer whose transfer has just failed is skipped for a while, so that each
 * commit does not wait for its timeout again.
 */
public final class PeerHealth {
    private static final Logger LOG = LoggerFactory.getLogger(PeerHealth.class);
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(5);

    private static final Duration UNHEALTHY_FOR = Duration.ofSeconds(30);

    private record Failure(UUID process, Instant time) {}

    private final NodeLiveness liveness;
    private final InstantSource clock;
    private final Map<UUID, Failure> failures = new ConcurrentHashMap<>();

    public PeerHealth(NodeLiveness liveness, InstantSource clock) {
        this.liveness = liveness;
        this.clock = clock;
    }

    public boolean isLive(Host host) {
        return liveness.isLive(host.name());
    }

    /** Alive, and no transfer has failed lately. */
    public boolean isHealthy(Host peer) {
        return isLive(peer)
                && failure(peer)
                        .filter(failure -> !isOlder(failure, UNHEALTHY_FOR))
                        .isEmpty();
    }

    private boolean isOlder(Failure failure, Duration age) {
        return Duration.between(failure.time(), clock.instant()).abs().compareTo(age) >= 0;
    }

    /** A peer that seems dead is tried once, since it may only have lost its session. */
    boolean isWorthAsking(Host peer) {
        return failure(peer)
                .map(failure -> isLive(peer) && isOlder(failure, RETRY_PAUSE))
                .orElse(true);
    }

    private Optional<Failure> failure(Host peer) {
        return Optional.ofNullable(failures.get(peer.id()))
                .filter(failure -> failure.process().equals(peer.process()));
    }

    void failed(Host peer, IOException cause) {
        if (failure(peer).isEmpty()) {
            LOG.warn("Parts cannot be exchanged with {}: {}", peer.name(), cause.getMessage());
        }
        failures.put(peer.id(), new Failure(peer.process(), clock.instant()));
    }

    void answered(Host peer) {
        if (failures.remove(peer.id()) != null) {
            LOG.info("Parts are exchanged with {} again", peer.name());
        }
    }
}
