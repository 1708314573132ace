import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.*;
import javax.jms.*;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.security.AuthenticationUser;
import org.apache.activemq.security.SimpleAuthenticationPlugin;
import org.apache.activemq.store.TopicMessageStore;
import org.apache.activemq.store.kahadb.KahaDBPersistenceAdapter;

/** ActiveMQ, and JMS clients that reach it over TCP. Each line of input is a request in JSON, and gets an answer. */
public class Jms {
    final Map<String, Integer> ports = new HashMap<>();
    final Map<String, MessageConsumer> consumers = new HashMap<>();
    BrokerService broker;
    Session publishing, listening;

    /** After a stop, it has the same ports and the same data. */
    void start() throws Exception {
        broker = new BrokerService();
        var store = new KahaDBPersistenceAdapter();
        store.setJournalDiskSyncStrategy("never");
        store.setJournalMaxFileLength(4 << 20);
        broker.setPersistenceAdapter(store);
        broker.setUseJmx(false);
        broker.setAdvisorySupport(false);
        broker.setPlugins(new BrokerPlugin[] {
            new SimpleAuthenticationPlugin(List.of(new AuthenticationUser("hub", "se:cret", "users")))});
        for (var scheme : List.of("tcp", "stomp", "stomp+ssl")) {
            var limit = scheme.equals("tcp") ? "" : "?wireFormat.maxDataLength=3000000";
            var connector = broker.addConnector(scheme + "://127.0.0.1:" + ports.getOrDefault(scheme, 0) + limit);
            ports.put(scheme, connector.getServer().getSocketAddress().getPort());
        }
        broker.start();
        publishing = connect(null).createSession(true, Session.SESSION_TRANSACTED);
        listening = connect(null).createSession(false, Session.AUTO_ACKNOWLEDGE);
    }

    Connection connect(String clientId) throws JMSException {
        var factory = new ActiveMQConnectionFactory("hub", "se:cret", "tcp://127.0.0.1:" + ports.get("tcp"));
        factory.setClientID(clientId);
        factory.setWatchTopicAdvisories(false);
        var connection = factory.createConnection();
        connection.start();
        return connection;
    }

    Message compose(JsonNode wanted) throws Exception {
        if (wanted.has("text"))
            return publishing.createTextMessage(wanted.get("text").asText());
        if (wanted.has("object"))
            return publishing.createObjectMessage(wanted.get("object").toString());
        if (wanted.has("map")) {
            var map = publishing.createMapMessage();
            for (var each = wanted.get("map").fields(); each.hasNext();) {
                var entry = each.next();
                map.setString(entry.getKey(), entry.getValue().asText());
            }
            return map;
        }
        var bytes = publishing.createBytesMessage();
        bytes.writeBytes(wanted.get("bytes").binaryValue());
        return bytes;
    }

    Object publish(Destination to, JsonNode messages) throws Exception {
        var producer = publishing.createProducer(to);
        for (var wanted : messages) {
            var message = compose(wanted);
            for (var each = wanted.get("properties").fields(); each.hasNext();) {
                var property = each.next();
                message.setStringProperty(property.getKey(), property.getValue().asText());
            }
            producer.send(message);
        }
        publishing.commit();
        producer.close();
        return null;
    }

    static Map<String, Object> describe(Message message) throws JMSException {
        var properties = new HashMap<String, Object>();
        for (var names = message.getPropertyNames(); names.hasMoreElements();) {
            var name = (String) names.nextElement();
            properties.put(name, message.getObjectProperty(name));
        }
        boolean persistent = message.getJMSDeliveryMode() == DeliveryMode.PERSISTENT;
        if (message instanceof TextMessage text)
            return Map.of("text", text.getText(), "properties", properties, "persistent", persistent);
        var bytes = new byte[(int) ((BytesMessage) message).getBodyLength()];
        ((BytesMessage) message).readBytes(bytes);
        return Map.of("bytes", bytes, "properties", properties, "persistent", persistent);
    }

    /** What a queue holds, or what a topic's listener has got since it was last asked. */
    Object read(ActiveMQDestination from) throws JMSException {
        var messages = new ArrayList<Object>();
        if (from instanceof javax.jms.Queue queue) {
            var browser = listening.createBrowser(queue);
            for (var each = browser.getEnumeration(); each.hasMoreElements();)
                messages.add(describe((Message) each.nextElement()));
            browser.close();
        } else {
            for (Message message; (message = consumers.get(from.getPhysicalName()).receiveNoWait()) != null;)
                messages.add(describe(message));
        }
        return messages;
    }

    Object answer(JsonNode request) throws Exception {
        var to = ActiveMQDestination.createDestination(request.get("to").asText(), ActiveMQDestination.QUEUE_TYPE);
        String client = request.path("client").asText(), name = request.path("name").asText();
        switch (request.get("do").asText()) {
        case "publish":
            return publish(to, request.get("messages"));
        case "read":
            return read(to);
        case "listen":
            consumers.put(to.getPhysicalName(), listening.createConsumer(to, request.get("selector").asText()));
            return null;
        case "subscribe":
            var connection = connect(client);
            connection.createSession(false, Session.AUTO_ACKNOWLEDGE).createDurableSubscriber((Topic) to, name);
            connection.close();
            return null;
        case "pending":
            var destination = broker.getDestination(to);
            return to.isQueue() ? destination.getDestinationStatistics().getMessages().getCount()
                                : ((TopicMessageStore) destination.getMessageStore()).getMessageCount(client, name);
        case "consumers":
            return broker.getDestination(to).getConsumers().size();
        case "stop":
            broker.stop();
            broker.waitUntilStopped();
            return null;
        case "start":
            start();
            return null;
        default:
            throw new IllegalArgumentException(request.toString());
        }
    }

    public static void main(String[] args) throws Exception {
        Thread.currentThread().setUncaughtExceptionHandler((thread, fault) -> {
            fault.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        var json = new ObjectMapper();
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        var jms = new Jms();
        jms.start();
        System.out.println(json.writeValueAsString(jms.ports));
        for (String line; (line = input.readLine()) != null;)
            System.out.println(json.writeValueAsString(jms.answer(json.readTree(line))));
        Runtime.getRuntime().halt(0);
    }
}
