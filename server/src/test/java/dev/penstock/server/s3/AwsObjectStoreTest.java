package dev.penstock.server.s3;

import static dev.penstock.server.s3.FaultyProxy.Fault.CUT_SHORT;
import static dev.penstock.server.s3.FaultyProxy.Fault.ERROR_IN_BODY;
import static dev.penstock.server.s3.FaultyProxy.Fault.LOST_REPLY;
import static dev.penstock.server.s3.FaultyProxy.Fault.SILENCE;
import static dev.penstock.server.s3.FaultyProxy.Fault.SLOW_DOWN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.penstock.sandbox.S3Sandbox;
import dev.penstock.server.testing.Lake;
import dev.penstock.spi.s3.ObjectStore;
import dev.penstock.spi.s3.ObjectStoreException;
import dev.penstock.spi.s3.ObjectStoreException.Reason;
import dev.penstock.spi.s3.S3Access;
import dev.penstock.spi.s3.S3Url;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The SDK against SeaweedFS, through a proxy that fails as S3 may. */
@Tag("slow")
class AwsObjectStoreTest {
    private static final int PIECE_BYTES = 5 << 20;

    /** On a busy machine, a short timeout would add to the requests that tests count. */
    private final AwsObjectStores stores = stores(4, Duration.ofMinutes(1));

    @TempDir
    Path directory;

    private FaultyProxy proxy;
    private S3Url url;
    private ObjectStore store;
    private String key;

    @BeforeEach
    void connect() throws IOException {
        proxy = new FaultyProxy(Lake.s3().url());
        url = S3Url.parse(proxy.inFrontOf(Lake.newPrefix()));
        store = stores.open(url, Lake.ACCESS);
        key = url.key() + "a b+ü.bin";
    }

    @AfterEach
    void disconnect() throws IOException {
        if (proxy != null) {
            store.close();
            proxy.close();
            assertThat(proxy.hasFaultsLeft()).isFalse();
        }
    }

    @Test
    void anUploadOutlastsATimeout() throws IOException {
        proxy.plan("^PUT", SILENCE);

        try (ObjectStore impatient = stores(20, Duration.ofSeconds(2)).open(url, Lake.ACCESS)) {
            impatient.put(key, file(1000));
        }

        assertThat(read(store.get(key))).isEqualTo(bytes(1000));
    }

    @Test
    void anUploadOutlastsThrottlingAndALostReply() throws IOException {
        proxy.plan("^PUT", SLOW_DOWN, LOST_REPLY);

        store.put(key, file(1000));

        assertThat(read(store.get(key))).isEqualTo(bytes(1000));
        assertThat(store.head(key).orElseThrow().sizeBytes()).isEqualTo(1000);
        assertThat(stores.events()).containsEntry("S3PutObject", 3L).containsEntry("S3WriteRequestsThrottling", 1L);
    }

    @Test
    void aLargeFileGoesInPiecesAndOutlastsALostCompletion() throws IOException {
        proxy.plan("partNumber=2", LOST_REPLY);
        proxy.plan("^POST .*uploadId", ERROR_IN_BODY, LOST_REPLY);

        store.put(key, file(PIECE_BYTES + 10));

        assertThat(Arrays.mismatch(read(store.get(key)), bytes(PIECE_BYTES + 10)))
                .isEqualTo(-1);
        assertThat(store.unfinishedUploads(url.key())).isEmpty();
    }

    @Test
    void anUploadThatCouldNotBeAbortedIsFoundLater() throws IOException {
        proxy.plan("partNumber=1", SLOW_DOWN, SLOW_DOWN, SLOW_DOWN, SLOW_DOWN);
        proxy.plan("^DELETE", SLOW_DOWN, SLOW_DOWN, SLOW_DOWN, SLOW_DOWN);
        Path file = file(PIECE_BYTES + 1);
        assertFails(Reason.UNAVAILABLE, "503 SlowDown", () -> store.put(key, file));

        List<ObjectStore.UnfinishedUpload> left = store.unfinishedUploads(url.key());
        left.forEach(store::abort);

        assertThat(left).extracting(ObjectStore.UnfinishedUpload::key).containsExactly(key);
        assertThat(store.unfinishedUploads(url.key())).isEmpty();
        assertThat(store.head(key)).isEmpty();
    }

    @Test
    void aConditionalUploadTellsItsOwnObjectFromAnothers() throws IOException {
        proxy.plan("^PUT", LOST_REPLY);

        assertThat(store.putIfAbsent(key, file(10))).isTrue();
        assertThat(store.putIfAbsent(key, file(20))).isFalse();
        assertThat(read(store.get(key))).isEqualTo(bytes(10));
    }

    @Test
    void aReadGoesOnWhereItsConnectionBroke() throws IOException {
        store.put(key, file(100_000));
        proxy.plan("^GET", CUT_SHORT, CUT_SHORT);

        assertThat(read(store.get(key, 7, 90_000))).isEqualTo(Arrays.copyOfRange(bytes(100_000), 7, 90_007));
        assertThat(stores.events()).containsEntry("ReadBufferFromS3Bytes", 90_000L);
        assertThat(read(store.get(key, 99_990, 50))).hasSize(10);
    }

    @Test
    void listsAndDeletesGoOnOverSeveralPages() throws IOException {
        Path empty = file(0);
        List<String> keys = IntStream.range(0, 5).mapToObj(n -> url.key() + n).toList();
        keys.forEach(each -> store.put(each, empty));

        assertThat(store.list(url.key()).map(ObjectStore.ObjectInfo::key).toList())
                .containsExactlyInAnyOrderElementsOf(keys);
        assertThat(stores.events()).containsEntry("S3ListObjects", 3L);
        proxy.plan("^POST", LOST_REPLY);
        store.delete(keys);

        assertThat(store.list(url.key())).isEmpty();
    }

    @Test
    void aRefusalNamesItsCauseAndNoSecret() {
        S3Access wrong = S3Access.of(new S3Access.Keys(S3Sandbox.ACCESS_KEY, "wrong-s3cr3t", Optional.empty()));
        try (ObjectStore refused = stores.open(url, wrong);
                ObjectStore unsigned = stores.open(url, S3Access.of(new S3Access.Anonymous()))) {
            assertFails(Reason.REFUSED, "403 SignatureDoesNotMatch", () -> refused.put(key, file(1)));
            assertFails(Reason.REFUSED, "403 AccessDenied", () -> unsigned.get(key));
        }
        S3Access malformed = new S3Access(Lake.ACCESS.credentials(), Optional.empty(), Map.of("X-Token", "s3cr3t\nx"));
        try (ObjectStore unsendable = stores.open(url, malformed)) {
            assertFails(Reason.REFUSED, "is not valid", () -> unsendable.get(key));
        }
        assertFails(Reason.NO_SUCH_KEY, "404 NoSuchKey", () -> store.get(key));
    }

    private static AwsObjectStores stores(int attempts, Duration silence) {
        return new AwsObjectStores(new AwsObjectStores.Limits(attempts, Duration.ofMillis(1), silence, PIECE_BYTES, 2));
    }

    private static void assertFails(Reason reason, String text, ThrowingCallable request) {
        assertThatExceptionOfType(ObjectStoreException.class)
                .isThrownBy(request)
                .withMessageContaining(text)
                .withMessageNotContaining("s3cr3t")
                .returns(reason, ObjectStoreException::reason);
    }

    private Path file(int size) throws IOException {
        return Files.write(directory.resolve("file" + size), bytes(size));
    }

    private static byte[] bytes(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    private static byte[] read(InputStream input) throws IOException {
        try (input) {
            return input.readAllBytes();
        }
    }
}
