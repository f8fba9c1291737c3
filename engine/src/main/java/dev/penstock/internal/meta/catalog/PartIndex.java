package dev.penstock.internal.meta.catalog;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;
import org.pcollections.PSortedMap;
import org.pcollections.TreePMap;

/**
 * A snapshot's parts by table and partition, oldest first. It is immutable, and a change shares all the other
 * partitions' lists. So two snapshots are compared at the cost of what differs between them.
 *
 * @param byParent by the path that the parts' entries lie below, and then by the partition's id
 */
record PartIndex(PMap<String, PSortedMap<String, List<Part>>> byParent) {
    static final PartIndex EMPTY = new PartIndex(HashTreePMap.empty());

    PSortedMap<String, List<Part>> partitions(String parent) {
        return byParent.getOrDefault(parent, TreePMap.empty());
    }

    List<Part> partition(String parent, String id) {
        return partitions(parent).getOrDefault(id, List.of());
    }

    PartIndex with(String parent, Part part) {
        List<Part> parts = new ArrayList<>(partition(parent, part.partition().id()));
        int place = Collections.binarySearch(parts, part, Comparator.comparingLong(Part::firstBlock));
        parts.add(place < 0 ? -place - 1 : place + 1, part);
        return replacing(parent, part.partition().id(), parts);
    }

    PartIndex without(String parent, Part part) {
        List<Part> parts = new ArrayList<>(partition(parent, part.partition().id()));
        parts.removeIf(other -> other.id().equals(part.id()));
        return replacing(parent, part.partition().id(), parts);
    }

    private PartIndex replacing(String parent, String id, List<Part> parts) {
        PSortedMap<String, List<Part>> partitions = parts.isEmpty()
                ? partitions(parent).minus(id)
                : partitions(parent).plus(id, Collections.unmodifiableList(parts));
        return new PartIndex(partitions.isEmpty() ? byParent.minus(parent) : byParent.plus(parent, partitions));
    }

    @SuppressWarnings("ReferenceEquality")
    List<Part> notIn(PartIndex other) {
        List<Part> found = new ArrayList<>();
        byParent.forEach((parent, partitions) -> {
            if (partitions != other.partitions(parent)) {
                partitions.forEach((id, parts) -> {
                    List<Part> theirs = other.partition(parent, id);
                    if (parts != theirs) {
                        Set<UUID> ids = theirs.stream().map(Part::id).collect(Collectors.toSet());
                        parts.stream().filter(part -> !ids.contains(part.id())).forEach(found::add);
                    }
                });
            }
        });
        return found;
    }
}
