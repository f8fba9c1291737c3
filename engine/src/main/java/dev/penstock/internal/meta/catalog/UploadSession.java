package dev.penstock.internal.meta.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;

/**
 * A prefix below which one process uploads the parts of one table. It is entered before the first upload, so whatever a
 * crash leaves behind can be found, and no other writer's objects are ever looked at.
 */
public record UploadSession(UUID host, UUID process, UUID table, String disk, String prefix) {
    public StoreKey<UploadSession> key() {
        return StoreKey.UPLOAD_SESSIONS.child(UUID.nameUUIDFromBytes((prefix + disk).getBytes(UTF_8)));
    }
}
