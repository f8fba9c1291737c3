package dev.penstock.server.testing;

import static org.awaitility.Awaitility.await;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.penstock.sandbox.S3Sandbox;
import dev.penstock.server.s3.AwsObjectStores;
import dev.penstock.spi.s3.ObjectStore;
import dev.penstock.spi.s3.S3Access;
import dev.penstock.spi.s3.S3Url;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** SeaweedFS and PyIceberg, where {@code PENSTOCK_LAKE} names their environment. Without it, a test is skipped aloud. */
public final class Lake {
    public static final S3Access ACCESS =
            S3Access.of(new S3Access.Keys(S3Sandbox.ACCESS_KEY, S3Sandbox.SECRET_KEY, Optional.empty()));

    private static final String VARIABLE = "PENSTOCK_LAKE";

    private static S3Sandbox s3;
    private static ObjectStore bucket;

    private Lake() {}

    public static Path installed(String program) {
        String root = System.getenv(VARIABLE);
        // .ci/run installs them while the tests already run.
        await().pollDelay(Duration.ZERO)
                .atMost(Duration.ofMinutes(10))
                .until(() -> root == null || !Files.exists(Path.of(root + ".installing")));
        InstalledClients.skipUnless(
                root != null && Files.exists(Path.of(root, program)),
                "Skipped: there is no %s under $%s. Run .ci/install-lake DIRECTORY, and set the variable to it"
                        .formatted(program, VARIABLE));
        return Path.of(root, program);
    }

    /** The one S3 server of all tests in this JVM. */
    public static synchronized S3Sandbox s3() {
        if (s3 == null) {
            Path weed = installed("bin/weed");
            try {
                Path directory = Files.createTempDirectory("penstock-s3");
                s3 = S3Sandbox.start(weed, directory);
                Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(directory)));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return s3;
    }

    /** A URL that ends with a slash, and below which nothing lies yet. */
    public static String newPrefix() {
        return s3().urlOf(Fixture.uniqueName() + "/");
    }

    /** Shared, so a test does not close it. */
    public static synchronized ObjectStore bucket() {
        if (bucket == null) {
            bucket = new AwsObjectStores().open(S3Url.parse(newPrefix()), ACCESS);
        }
        return bucket;
    }

    /** The keys below a URL. */
    public static List<String> keys(String prefix) {
        return bucket().list(S3Url.parse(prefix).key())
                .map(ObjectStore.ObjectInfo::key)
                .toList();
    }

    private static void stop(Path directory) {
        try {
            s3.close();
            MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
