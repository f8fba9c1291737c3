package dev.penstock.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.BindException;
import java.net.ServerSocket;
import java.nio.file.Path;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class KeeperSandboxTest {
    @TempDir
    Path directory;

    @Test
    void entriesOutliveARestart() throws Exception {
        try (KeeperSandbox keeper = KeeperSandbox.start(directory, 0);
                ZooKeeper client = connect(keeper)) {
            client.create("/greeting", "hello".getBytes(UTF_8), ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
            assertThatThrownBy(() -> KeeperSandbox.start(directory, 0))
                    .hasMessageContaining("Another sandbox is using");
        }

        try (KeeperSandbox keeper = KeeperSandbox.start(directory, 0);
                ZooKeeper client = connect(keeper)) {
            assertThat(client.getData("/greeting", false, null)).asString(UTF_8).isEqualTo("hello");
        }
    }

    @Test
    void aTakenPortIsNamed() throws IOException {
        try (ServerSocket taken = Loopback.reserve("The test", 0)) {
            assertThatThrownBy(() -> KeeperSandbox.start(directory, taken.getLocalPort()))
                    .isInstanceOf(BindException.class)
                    .hasMessageStartingWith("ZooKeeper cannot listen on 127.0.0.1:" + taken.getLocalPort());
        }
    }

    private static ZooKeeper connect(KeeperSandbox keeper) throws IOException {
        return new ZooKeeper(keeper.address(), 30_000, event -> {});
    }
}
