package dev.penstock.server.config;

import dev.penstock.spi.s3.ObjectStores;
import dev.penstock.spi.s3.S3Disk;
import dev.penstock.spi.s3.StorageOptions;
import dev.penstock.spi.s3.StoragePolicy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads {@code storage_configuration}, which has ClickHouse's layout. */
final class StorageConfigReader {
    static final String KEY = "storage_configuration";

    private static final String MAXIMUM_PART_SIZE = "max_data_part_size_bytes";

    private final YamlCursor yaml;
    private final Map<String, S3Disk> disks = new HashMap<>();
    private final Map<String, StoragePolicy> policies = new HashMap<>();

    StorageConfigReader(YamlCursor yaml) {
        this.yaml = yaml;
    }

    StorageOptions read() throws IOException {
        for (String key = yaml.firstKey(KEY); key != null; key = yaml.nextKey()) {
            switch (key) {
                case "disks" -> readDisks();
                case "policies" -> readPolicies();
                default -> throw yaml.unknown(key, List.of("disks", "policies"));
            }
        }
        policies.values().forEach(this::check);
        return new StorageOptions(ObjectStores.NONE, Map.copyOf(disks), Map.copyOf(policies));
    }

    private void readDisks() throws IOException {
        for (String name = yaml.firstKey("disks"); name != null; name = yaml.nextKey()) {
            disks.put(name, disk(checked(name)));
        }
    }

    private S3Disk disk(String name) throws IOException {
        Map<String, String> parameters = new HashMap<>();
        for (String key = yaml.firstKey("disk " + name); key != null; key = yaml.nextKey()) {
            if (!S3Disk.PARAMETERS.contains(key)) {
                throw yaml.unknown(key, S3Disk.PARAMETERS);
            }
            parameters.put(key, yaml.scalar(key));
        }
        return yaml.withLineNumber(() -> S3Disk.of(name, parameters));
    }

    private void readPolicies() throws IOException {
        for (String name = yaml.firstKey("policies"); name != null; name = yaml.nextKey()) {
            List<StoragePolicy.Volume> volumes = new ArrayList<>();
            for (String key = yaml.firstKey("policy " + checked(name)); key != null; key = yaml.nextKey()) {
                if (!key.equals("volumes")) {
                    throw yaml.unknown(key, List.of("volumes"));
                }
                for (String volume = yaml.firstKey(key); volume != null; volume = yaml.nextKey()) {
                    volumes.add(volume(volume));
                }
            }
            policies.put(name, new StoragePolicy(name, List.copyOf(volumes)));
        }
    }

    private StoragePolicy.Volume volume(String name) throws IOException {
        List<String> names = List.of();
        long maximumPartBytes = 0;
        for (String key = yaml.firstKey("a volume"); key != null; key = yaml.nextKey()) {
            switch (key) {
                case "disk" -> names = yaml.scalars(key);
                case MAXIMUM_PART_SIZE -> maximumPartBytes = bytes(key);
                default -> throw yaml.unknown(key, List.of("disk", MAXIMUM_PART_SIZE));
            }
        }
        if (names.isEmpty()) {
            throw yaml.invalid("a volume needs a disk");
        }
        return new StoragePolicy.Volume(name, List.copyOf(names), maximumPartBytes);
    }

    private long bytes(String key) throws IOException {
        String text = yaml.scalar(key);
        if (!text.matches("[0-9]{1,18}")) {
            throw yaml.unexpected(key, text, "a whole number of bytes");
        }
        return Long.parseLong(text);
    }

    private String checked(String name) {
        if (!name.matches("[A-Za-z]\\w*") || name.equals(StoragePolicy.DEFAULT_NAME)) {
            throw yaml.invalid(
                    "a disk or a policy needs a name of letters, digits and _, other than default, which is the data directory");
        }
        return name;
    }

    private void check(StoragePolicy policy) {
        List<String> names = policy.disks();
        if (names.isEmpty() || Set.copyOf(names).size() < names.size()) {
            throw yaml.invalid("policy " + policy.name() + " needs a volume, and may name each disk once");
        }
        for (String name : names) {
            if (!name.equals(StoragePolicy.DEFAULT_NAME) && !disks.containsKey(name)) {
                throw yaml.invalid(
                        "policy %s names the disk %s, which is not among the disks".formatted(policy.name(), name));
            }
        }
    }
}
