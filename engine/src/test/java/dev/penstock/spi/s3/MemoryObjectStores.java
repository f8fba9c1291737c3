package dev.penstock.spi.s3;

import dev.penstock.spi.s3.ObjectStoreException.Reason;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One bucket in memory, whatever the URL, with connections on which requests go wrong. */
public final class MemoryObjectStores implements ObjectStores {
    public enum Fault {
        NONE,
        /** The request reports an error and has no effect. An upload leaves its pieces behind. */
        FAILURE,
        /** The request takes effect and reports an error. */
        LOST_REPLY,
        /** The request reports an error, and takes effect at {@link #deliverLateRequests}. */
        LATE_ARRIVAL
    }

    private final TreeMap<String, byte[]> objects = new TreeMap<>();
    private final Set<ObjectStore.UnfinishedUpload> unfinished = new HashSet<>();
    private final List<Runnable> late = new ArrayList<>();
    private final Map<String, Long> events = new TreeMap<>();

    /** Without faults. */
    @Override
    public ObjectStore open(S3Url url, S3Access access) {
        return new Connection(request -> Fault.NONE);
    }

    /** The same bucket. The function gets the name of each request, such as PutObject, before the request is made. */
    public ObjectStores withFaults(Function<String, Fault> faults) {
        return (url, access) -> new Connection(faults);
    }

    @Override
    public synchronized Map<String, Long> events() {
        return Map.copyOf(events);
    }

    public synchronized Set<String> keys() {
        return Set.copyOf(objects.keySet());
    }

    public synchronized Set<ObjectStore.UnfinishedUpload> unfinishedUploads() {
        return Set.copyOf(unfinished);
    }

    public synchronized void deliverLateRequests() {
        late.forEach(Runnable::run);
        late.clear();
    }

    private final class Connection implements ObjectStore {
        private final Function<String, Fault> faults;

        Connection(Function<String, Fault> faults) {
            this.faults = faults;
        }

        private <T> T request(String name, Supplier<T> effect) {
            return request(name, effect, () -> {});
        }

        private <T> T request(String name, Supplier<T> effect, Runnable remains) {
            Fault fault = faults.apply(name);
            Runnable unheard = () -> {
                T unused = effect.get();
            };
            synchronized (MemoryObjectStores.this) {
                events.merge("S3" + name, 1L, Long::sum);
                switch (fault) {
                    case NONE -> {
                        return effect.get();
                    }
                    case FAILURE -> remains.run();
                    case LOST_REPLY -> unheard.run();
                    case LATE_ARRIVAL -> {
                        if (name.equals("PutObject") || name.equals("DeleteObjects")) {
                            late.add(unheard);
                        }
                    }
                }
                throw new ObjectStoreException(Reason.UNAVAILABLE, name + " got no answer");
            }
        }

        @Override
        public Optional<ObjectInfo> head(String key) {
            return request(
                    "HeadObject",
                    () -> Optional.of(key).filter(objects::containsKey).map(this::info));
        }

        private ObjectInfo info(String key) {
            return new ObjectInfo(key, objects.get(key).length, Instant.EPOCH);
        }

        @Override
        public InputStream get(String key) {
            return get(key, 0, Integer.MAX_VALUE);
        }

        @Override
        public InputStream get(String key, long offset, long length) {
            return request("GetObject", () -> {
                if (!objects.containsKey(key)) {
                    throw new ObjectStoreException(Reason.NO_SUCH_KEY, "There is no object " + key);
                }
                return new ByteArrayInputStream(objects.get(key), (int) offset, (int) length);
            });
        }

        @Override
        public void put(String key, Path file) {
            byte[] bytes = read(file);
            request("PutObject", () -> objects.put(key, bytes), () -> {
                if (bytes.length > 0) {
                    unfinished.add(new UnfinishedUpload(key, UUID.randomUUID().toString()));
                }
            });
        }

        @Override
        public boolean putIfAbsent(String key, Path file) {
            byte[] bytes = read(file);
            return request("PutObject", () -> objects.putIfAbsent(key, bytes) == null);
        }

        private static byte[] read(Path file) {
            try {
                return Files.readAllBytes(file);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public Stream<ObjectInfo> list(String prefix) {
            return request(
                    "ListObjects",
                    () -> objects.keySet().stream()
                            .filter(key -> key.startsWith(prefix))
                            .map(this::info)
                            .toList())
                    .stream();
        }

        @Override
        public void delete(List<String> keys) {
            if (!keys.isEmpty()) {
                Set<String> doomed = Set.copyOf(keys);
                request("DeleteObjects", () -> objects.keySet().removeAll(doomed));
            }
        }

        @Override
        public List<UnfinishedUpload> unfinishedUploads(String prefix) {
            return request(
                    "ListMultipartUploads",
                    () -> unfinished.stream()
                            .filter(upload -> upload.key().startsWith(prefix))
                            .toList());
        }

        @Override
        public void abort(UnfinishedUpload upload) {
            request("AbortMultipartUpload", () -> unfinished.remove(upload));
        }

        @Override
        public void close() {}
    }
}
