package dev.penstock.internal.parts.s3;

import static dev.penstock.spi.ErrorCode.ACCESS_DENIED;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.DiskParameters;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.s3.S3Access;
import dev.penstock.spi.s3.S3Disk;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Makes disks of what statements define with {@code disk(...)}. */
public final class InlineDisks {
    public static final String SKIP_ACCESS_CHECK = "skip_access_check";

    private static final String NAME = "name";
    private static final List<String> PARAMETERS = Stream.concat(
                    S3Disk.PARAMETERS.stream(), Stream.of(NAME, SKIP_ACCESS_CHECK))
            .toList();

    private InlineDisks() {}

    /** Without a name of its own, a disk is named for its bucket and prefix, so that its host and its keys can change. */
    public static S3Disk of(DiskParameters parameters) {
        Map<String, String> values = parameters.values();
        for (String name : values.keySet()) {
            if (!PARAMETERS.contains(name)) {
                throw new PenstockException(
                        BAD_ARGUMENTS,
                        "A disk has no parameter %s. It takes %s"
                                .formatted(SqlQuoting.name(name), String.join(", ", PARAMETERS)));
            }
        }
        S3Disk disk = S3Disk.of("", values);
        if (disk.access().credentials() instanceof S3Access.Environment) {
            throw new PenstockException(
                    ACCESS_DENIED,
                    "The server's own credentials serve only the disks of its config. Give this disk access_key_id and secret_access_key");
        }
        String name = values.getOrDefault(
                NAME, "__tmp_internal_" + Hashing.farmHashFingerprint64().hashString(place(disk), UTF_8));
        return new S3Disk(name, disk.url(), disk.access());
    }

    /** Where the disk's objects lie, whichever host serves them. */
    public static String place(S3Disk disk) {
        return disk.url().bucket() + "/" + disk.url().key();
    }

    /** Whether the keys stand as {@code [HIDDEN]}, as a backup and SHOW CREATE leave them. */
    public static boolean lacksKeys(DiskParameters parameters) {
        return parameters.values().containsValue(SecretMasking.HIDDEN);
    }
}
