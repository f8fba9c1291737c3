package dev.penstock.server.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.Fixture;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ProduceCommandTest {
    private final Broker broker = Fixture.broker();
    private final String topic = Fixture.uniqueName();

    @Test
    void theBytesOfEachLineGoToThePartitionsOfANewTopicInTurn() {
        Run run = produce("a\nÿþ\r\n\nlast", topic, "2");

        assertThat(run).isEqualTo(new Run(0, "", "Sent 4 messages to " + topic + "\n"));
        assertThat(values(0)).containsExactly("a", "");
        assertThat(values(1)).containsExactly("ÿþ", "last");
    }

    @Test
    void aFileInUtf16IsSentAsUtf8() {
        produce("\u00ff\u00fea\0\r\0\n\0b\0", topic, "1");

        assertThat(values(0)).containsExactly("a", "b");
    }

    @Test
    void aTopicThatExistsKeepsItsPartitions() throws IOException {
        broker.createTopic(topic, 1);

        assertThat(produce("a\nb\n", topic, "3").errors()).contains("number of partitions stays 1");
        assertThat(values(0)).containsExactly("a", "b");
    }

    @Test
    void aLineThatIsTooLongIsNamed() {
        Run run = produce("x".repeat(1_000_000) + "\n" + "y".repeat(1_000_001) + "\nz\n", topic, "1");

        assertThat(run.exitCode()).isEqualTo(1);
        assertThat(run.errors()).contains("Line 2 is longer than 1000000 bytes");
        assertThat(values(0)).extracting(String::length).containsExactly(1_000_000);
    }

    @Test
    void aBadTopicNameIsExplained() {
        assertThat(produce("a\n", "no spaces", "1").errors()).startsWith("penstock: Cannot use topic no spaces");
    }

    @Test
    void aBrokerThatIsNotThereIsNamed() throws IOException {
        // A socket that is bound but does not listen keeps the port from everyone else.
        try (Socket unused = new Socket()) {
            unused.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            String address = "127.0.0.1:" + unused.getLocalPort();

            Run run = Run.of("produce", "--broker", address, "--topic", topic);

            assertThat(run.exitCode()).isEqualTo(1);
            assertThat(run.errors())
                    .startsWith("penstock: No Kafka broker answered at " + address)
                    .hasLineCount(1);
        }
    }

    private Run produce(String bytes, String name, String partitions) {
        InputStream input = new ByteArrayInputStream(bytes.getBytes(ISO_8859_1));
        return Run.withInput(
                input, "produce", "--broker", broker.address(), "--topic", name, "--partitions", partitions);
    }

    private List<String> values(int partition) {
        return broker.values(topic, partition).stream()
                .map(value -> new String(value, ISO_8859_1))
                .toList();
    }
}
