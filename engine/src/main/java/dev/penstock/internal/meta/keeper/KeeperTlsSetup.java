package dev.penstock.internal.meta.keeper;

import static dev.penstock.spi.ErrorCode.INVALID_CONFIG_PARAMETER;
import static dev.penstock.spi.ErrorCode.KEEPER_EXCEPTION;

import com.google.common.base.Throwables;
import dev.penstock.PenstockException;
import dev.penstock.spi.keeper.KeeperTls;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.apache.zookeeper.ClientCnxnSocketNetty;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.common.ClientX509Util;
import org.apache.zookeeper.common.X509Exception;

/** Sets up ZooKeeper's client for TLS. */
final class KeeperTlsSetup {
    private static final int HANDSHAKE_DEADLINE_MILLIS = 3000;

    private KeeperTlsSetup() {}

    static void configure(KeeperTls tls, ZKClientConfig config) {
        config.setProperty(ZKClientConfig.SECURE_CLIENT, "true");
        config.setProperty(ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, ClientCnxnSocketNetty.class.getName());
        try (ClientX509Util names = new ClientX509Util()) {
            config.setProperty(names.getSslHostnameVerificationEnabledProperty(), "true");
            tls.authorities().ifPresent(file -> {
                config.setProperty(names.getSslTruststoreLocationProperty(), file.toString());
                config.setProperty(names.getSslTruststoreTypeProperty(), "PEM");
            });
            tls.identity().ifPresent(file -> {
                config.setProperty(names.getSslKeystoreLocationProperty(), file.toString());
                config.setProperty(names.getSslKeystoreTypeProperty(), "PEM");
            });
        }
    }

    /**
     * ZooKeeper's client retries a failed handshake for ever, and tells its caller only that it is not connected. So each
     * server is tried here first, to name the cause if all of them fail in the handshake.
     */
    static void requireHandshake(KeeperTls tls, String servers) {
        ZKClientConfig config = new ZKClientConfig();
        configure(tls, config);
        SSLContext context;
        try (ClientX509Util files = new ClientX509Util()) {
            context = files.createSSLContext(config);
        } catch (X509Exception e) {
            throw new PenstockException(
                    INVALID_CONFIG_PARAMETER,
                    "The files of keeper_tls cannot be used: %s. Give ca as PEM certificates, and identity as one PEM file with a PKCS#8 key and its certificate"
                            .formatted(Throwables.getRootCause(e)),
                    e);
        }
        List<String> failures = new ArrayList<>();
        for (InetSocketAddress server : new ConnectStringParser(servers).getServerAddresses()) {
            Optional<String> failure = handshakeFailure(context, server);
            if (failure.isEmpty()) {
                return;
            }
            failures.add(server.getHostString() + ":" + server.getPort() + ": " + failure.get());
        }
        throw new PenstockException(
                KEEPER_EXCEPTION,
                "The TLS handshake with ZooKeeper failed at %s. Check that --keeper names its secureClientPort, by a host that its certificate has, and that ca under keeper_tls vouches for that"
                        .formatted(String.join("; at ", failures)));
    }

    /** A server that is down or slow may yet come up, and is no failure. */
    private static Optional<String> handshakeFailure(SSLContext context, InetSocketAddress server) {
        try (SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket()) {
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            socket.setSSLParameters(parameters);
            socket.setSoTimeout(HANDSHAKE_DEADLINE_MILLIS);
            socket.connect(new InetSocketAddress(server.getHostString(), server.getPort()), HANDSHAKE_DEADLINE_MILLIS);
            return handshakeFailure(socket);
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** A port without TLS hangs up. */
    private static Optional<String> handshakeFailure(SSLSocket socket) throws IOException {
        try {
            socket.startHandshake();
            return Optional.empty();
        } catch (SSLException | SocketException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }
}
