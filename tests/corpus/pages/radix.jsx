import "@radix-ui/themes/styles.css";
import {
  Badge, Box, Button, Callout, Card, Checkbox, Container, Dialog, DropdownMenu, Flex, Heading, IconButton, Link,
  Popover, Progress, RadioCards, RadioGroup, SegmentedControl, Select, Slider, Switch, Table, Tabs, Text, TextArea,
  TextField, Theme, Tooltip,
} from "@radix-ui/themes";
import { createRoot } from "react-dom/client";

const ROOMS = { Attic: 4, Boathouse: 12, Cellar: 6 };

const Row = (props) => <Flex gap="4" wrap="wrap" align="center" {...props} />;
const Choice = ({ children }) => <Text as="label" size="2"><Flex as="span" gap="2">{children}</Flex></Text>;
const Field = ({ id, label, children }) => (
  <Flex direction="column" gap="1">
    <Text as="label" htmlFor={id} size="2" weight="medium">{label}</Text>
    {children}
  </Flex>
);
const Group = ({ id, label, children }) => (
  <Flex direction="column" gap="2">
    <Text id={id} size="2" weight="medium">{label}</Text>
    {children}
  </Flex>
);

// Radix Themes hands no prop to the slider's thumb, which is what needs the name.
const nameThumb = (slider) => slider?.querySelector("[role=slider]").setAttribute("aria-labelledby", "hours");

const fields = (
  <>
    <Field id="name" label="Full name"><TextField.Root id="name" placeholder="Ada Moss" autoComplete="name" /></Field>
    <Field id="notes" label="Notes"><TextArea id="notes" placeholder="Instruments you will bring" /></Field>
    <Field id="room" label="Room">
      <Select.Root name="room" defaultValue="Attic">
        <Select.Trigger id="room" />
        <Select.Content>
          {Object.keys(ROOMS).map((room) => <Select.Item key={room} value={room}>{room}</Select.Item>)}
        </Select.Content>
      </Select.Root>
    </Field>
    <Row>
      <Choice><Checkbox name="drums" defaultChecked /> Drum kit</Choice>
      <Choice><Checkbox name="piano" /> Piano</Choice>
      <Choice><Switch name="record" defaultChecked /> Record the session</Choice>
      <Choice><Switch name="remind" /> Reminders</Choice>
    </Row>
    <Group id="time" label="Time of day">
      <RadioGroup.Root aria-labelledby="time" name="time" defaultValue="morning" size="3">
        <RadioGroup.Item value="morning">Morning</RadioGroup.Item>
        <RadioGroup.Item value="evening">Evening</RadioGroup.Item>
      </RadioGroup.Root>
    </Group>
    <Group id="rate" label="Rate">
      <RadioCards.Root aria-labelledby="rate" name="rate" defaultValue="member">
        <RadioCards.Item value="member">Member, £9 an hour</RadioCards.Item>
        <RadioCards.Item value="guest">Guest, £14 an hour</RadioCards.Item>
      </RadioCards.Root>
    </Group>
    <Group id="repeat" label="Repeat">
      <SegmentedControl.Root aria-labelledby="repeat" defaultValue="never">
        <SegmentedControl.Item value="never">Never</SegmentedControl.Item>
        <SegmentedControl.Item value="weekly">Weekly</SegmentedControl.Item>
      </SegmentedControl.Root>
    </Group>
    <Group id="hours" label="Hours"><Slider ref={nameThumb} name="hours" defaultValue={[3]} min={1} max={8} /></Group>
  </>
);

const actions = (
  <Row>
    <Button type="submit">Book</Button>
    <Button disabled>Repeat last booking</Button>
    <Dialog.Root>
      <Dialog.Trigger><Button id="open-dialog" variant="outline">Invite a player</Button></Dialog.Trigger>
      <Dialog.Content maxWidth="26rem">
        <Dialog.Title as="h2">Invite a player</Dialog.Title>
        <Dialog.Description mb="3">They get the door code on the day.</Dialog.Description>
        <Field id="guest" label="Their email"><TextField.Root id="guest" type="email" /></Field>
        <Row mt="4" justify="end">
          <Dialog.Close><Button variant="soft" color="gray">Close</Button></Dialog.Close>
          <Dialog.Close><Button>Invite</Button></Dialog.Close>
        </Row>
      </Dialog.Content>
    </Dialog.Root>
    <DropdownMenu.Root>
      <DropdownMenu.Trigger><Button variant="soft">Export <DropdownMenu.TriggerIcon /></Button></DropdownMenu.Trigger>
      <DropdownMenu.Content>
        <DropdownMenu.Item>To a calendar</DropdownMenu.Item>
        <DropdownMenu.Item>To a spreadsheet</DropdownMenu.Item>
      </DropdownMenu.Content>
    </DropdownMenu.Root>
    <Popover.Root>
      <Popover.Trigger><Button variant="ghost">Parking</Button></Popover.Trigger>
      <Popover.Content aria-label="Parking"><Text>Two spaces behind the quay.</Text></Popover.Content>
    </Popover.Root>
    <Tooltip content="Add a date">
      <IconButton type="button" aria-label="Add a date" variant="surface">
        <svg aria-hidden="true" width="16" viewBox="0 0 24 24" fill="currentColor">
          <path d="M11 4h2v7h7v2h-7v7h-2v-7H4v-2h7z" />
        </svg>
      </IconButton>
    </Tooltip>
  </Row>
);

const rooms = (
  <>
    <Tabs.Root defaultValue="included">
      <Tabs.List aria-label="Terms">
        <Tabs.Trigger value="included">Included</Tabs.Trigger>
        <Tabs.Trigger value="deposit">Deposit</Tabs.Trigger>
      </Tabs.List>
      <Box pt="3">
        <Tabs.Content value="included">Each room has two amplifiers and a kettle.</Tabs.Content>
        <Tabs.Content value="deposit">We hold £20 until the key is back.</Tabs.Content>
      </Box>
    </Tabs.Root>
    <Table.Root variant="surface">
      <Table.Header>
        <Table.Row>
          {["Room", "Players", "Today"].map((name) => <Table.ColumnHeaderCell key={name}>{name}</Table.ColumnHeaderCell>)}
        </Table.Row>
      </Table.Header>
      <Table.Body>
        {Object.entries(ROOMS).map(([room, players]) => (
          <Table.Row key={room}>
            <Table.RowHeaderCell>{room}</Table.RowHeaderCell>
            <Table.Cell>{players}</Table.Cell>
            <Table.Cell><Badge>Free</Badge></Table.Cell>
          </Table.Row>
        ))}
      </Table.Body>
    </Table.Root>
    <Card>
      <Heading as="h3" size="3">Membership</Heading>
      <Text as="p" id="used" color="gray" my="2">Share of hours used</Text>
      <Progress aria-labelledby="used" value={40} mb="3" />
      <Link href="?view=renew">Renew the membership</Link>
    </Card>
  </>
);

createRoot(document.getElementById("root")).render(
  <Theme>
    <Container size="3" p="4">
      <Flex asChild direction="column" gap="4">
        <main>
          <Heading size="7">Book a room</Heading>
          <Callout.Root>
            <Callout.Text>
              The lift is out of order. <Link href="?view=access" underline="always">Find a step-free room</Link>.
            </Callout.Text>
          </Callout.Root>
          <Flex asChild direction="column" gap="4">
            <form onSubmit={(event) => event.preventDefault()}>{fields}{actions}</form>
          </Flex>
          <Heading as="h2" size="5">Rooms</Heading>
          {rooms}
        </main>
      </Flex>
    </Container>
  </Theme>,
);
