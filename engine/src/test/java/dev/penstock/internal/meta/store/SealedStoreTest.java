package dev.penstock.internal.meta.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SealedStoreTest extends MetaStoreContract {
    private static final SecretKey KEY = key(1);

    @TempDir
    Path directory;

    @Override
    protected MetaStore open() {
        return new SealedStore(unsealed(), List.of(KEY));
    }

    private MetaStore unsealed() {
        return new SqliteMetaStore(directory.resolve("store.sqlite"));
    }

    private static SecretKey key(int first) {
        return new SecretKeySpec(Arrays.copyOf(new byte[] {(byte) first}, 32), "AES");
    }

    @Test
    void aValueOpensOnlyUnchangedInItsPlaceAndWithItsKey() {
        try (MetaStore raw = unsealed()) {
            MetaStore store = new SealedStore(raw, List.of(KEY));
            store.commit(List.of(new StoreOperation.Put("/tables/a", StoreOperation.ABSENT, "hunter2 é")));
            String first = raw.read("/tables/a").orElseThrow().value();
            store.commit(List.of(new StoreOperation.Put("/tables/a", 0, "hunter2 é")));
            String sealed = raw.read("/tables/a").orElseThrow().value();

            assertThat(sealed).startsWith("sealed:").doesNotContain("hunter2").isNotEqualTo(first);
            assertThat(new SealedStore(raw, List.of(key(2), KEY)).read("/tables/a"))
                    .contains(new StoreEntry("/tables/a", "hunter2 é", 1));
            assertRefused(new SealedStore(raw, List.of(key(2))), "/tables/a");
            assertRefused(new SealedStore(raw, List.of()), "/tables/a");

            raw.commit(List.of(new StoreOperation.Put("/tables/moved", StoreOperation.ABSENT, sealed)));
            assertRefused(store, "/tables/moved");
            String flipped = sealed.substring(0, 30) + (sealed.charAt(30) == 'A' ? 'B' : 'A') + sealed.substring(31);
            long version = 1;
            for (String damaged : List.of(flipped, sealed.substring(0, 15), sealed + "!")) {
                raw.commit(List.of(new StoreOperation.Put("/tables/a", version++, damaged)));
                assertRefused(store, "/tables/a");
            }
        }
    }

    /** The journal's entries are Base64 already, and a store may limit their size. */
    @Test
    void base64HardlyGrows() {
        byte[] noise = new byte[300_000];
        new Random(1).nextBytes(noise);
        String value = Base64.getEncoder().encodeToString(noise);

        assertThat(EntryCipher.seal(KEY, "/log/1", value).length()).isLessThan(value.length() * 102 / 100);
    }

    private static void assertRefused(MetaStore store, String path) {
        assertThatThrownBy(() -> store.read(path)).hasMessageContainingAll(path, "PENSTOCK_CLUSTER_SECRET");
    }
}
