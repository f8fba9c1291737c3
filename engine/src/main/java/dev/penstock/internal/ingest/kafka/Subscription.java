package dev.penstock.internal.ingest.kafka;

import com.google.common.collect.Sets;
import dev.penstock.internal.ingest.config.TopicPattern;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The topics that a table's consumers subscribe to. Patterns are matched here, in linear time and once for all
 * consumers, because Kafka's client would match them by backtracking. Thread-safe.
 */
final class Subscription {
    private final Set<String> named;
    private final List<Predicate<String>> patterns;
    private volatile Set<String> topics;
    private volatile Set<String> denied = Set.of();

    Subscription(List<String> elements) {
        named = elements.stream()
                .filter(element -> !TopicPattern.isPattern(element))
                .collect(Collectors.toUnmodifiableSet());
        patterns = elements.stream()
                .filter(TopicPattern::isPattern)
                .map(TopicPattern::matcher)
                .toList();
        topics = named;
    }

    boolean hasPatterns() {
        return !patterns.isEmpty();
    }

    /** Takes note of the topics that the cluster has now, and returns the table's. */
    Set<String> match(Set<String> existing) {
        Set<String> matched = Stream.concat(
                        named.stream(),
                        existing.stream().filter(topic -> patterns.stream().anyMatch(pattern -> pattern.test(topic))))
                .collect(Collectors.toUnmodifiableSet());
        topics = matched;
        return matched;
    }

    /** A member that stayed subscribed to a topic that it may not describe would fail at each refresh of its metadata. */
    void leaveOut(Set<String> denied) {
        this.denied = denied;
    }

    Set<String> topics() {
        return denied.isEmpty() ? topics : Set.copyOf(Sets.difference(topics, denied));
    }
}
