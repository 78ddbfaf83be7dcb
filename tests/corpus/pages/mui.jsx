import {
  Accordion, AccordionDetails, AccordionSummary, Alert, AppBar, Autocomplete, Box, Breadcrumbs, Button, Card,
  CardActions, CardContent, Checkbox, Chip, Container, CssBaseline, Dialog, DialogActions, DialogContent,
  DialogContentText, DialogTitle, FormControl, FormControlLabel, FormLabel, IconButton, LinearProgress, Link, Menu,
  MenuItem, Pagination, Paper, Radio, RadioGroup, Slider, Stack, SvgIcon, Switch, Tab, Table, TableBody, TableCell,
  TableContainer, TableHead, TableRow, Tabs, TextField, Toolbar, Tooltip, Typography,
} from "@mui/material";
import { useState } from "react";
import { createRoot } from "react-dom/client";

const STATIONS = ["Canal Street", "Mill Lane", "Old Market"];
const TABS = { Included: "A lock and lights come with each bike.", Deposit: "We hold £50 until the bike is back." };
const QUESTIONS = { "Can I keep it overnight?": "Yes, if it stays indoors.", "What about punctures?": "Ring us." };

const Row = (props) => <Stack direction="row" spacing={2} useFlexGap sx={{ flexWrap: "wrap" }} {...props} />;
const Heading = (props) => <Typography variant="h5" component="h2" {...props} />;

function Booking() {
  return (
    <Stack component="form" spacing={2} onSubmit={(event) => event.preventDefault()}>
      <TextField label="Full name" placeholder="Ada Moss" autoComplete="name" required />
      <TextField label="Email" type="email" variant="filled" autoComplete="email" helperText="For the receipt." />
      <TextField label="Notes" variant="standard" placeholder="Saddle height" slotProps={{ inputLabel: { shrink: true } }} />
      <TextField select label="Frame size" defaultValue="Medium">
        {["Small", "Medium", "Large"].map((size) => <MenuItem key={size} value={size}>{size}</MenuItem>)}
      </TextField>
      <Autocomplete options={STATIONS} renderInput={(params) => <TextField {...params} label="Station" />} />
      <FormControl>
        <FormLabel id="kind">Kind of bike</FormLabel>
        <RadioGroup row aria-labelledby="kind" name="kind" defaultValue="Town">
          {["Town", "Cargo", "Electric"].map((kind) => (
            <FormControlLabel key={kind} value={kind} label={kind} control={<Radio />} />
          ))}
        </RadioGroup>
      </FormControl>
      <Row>
        <FormControlLabel label="Helmet" control={<Checkbox defaultChecked />} />
        <FormControlLabel label="Basket" control={<Checkbox />} />
        <FormControlLabel label="Theft cover" control={<Switch defaultChecked />} />
        <FormControlLabel label="Reminders" control={<Switch />} />
      </Row>
      <div>
        <Typography id="hours">Hours</Typography>
        <Slider aria-labelledby="hours" defaultValue={3} min={1} max={8} marks valueLabelDisplay="auto" />
      </div>
      <Row>
        <Button type="submit" variant="contained">Book</Button>
        <Button disabled>Repeat last booking</Button>
        <Cancel />
        <Export />
        <Tooltip title="Add a rider">
          <IconButton><SvgIcon><path d="M11 4h2v7h7v2h-7v7h-2v-7H4v-2h7z" /></SvgIcon></IconButton>
        </Tooltip>
      </Row>
    </Stack>
  );
}

function Cancel() {
  const [open, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <>
      <Button id="open-dialog" variant="outlined" onClick={() => setOpen(true)}>Cancel booking</Button>
      <Dialog open={open} onClose={close} aria-labelledby="cancel-title" aria-describedby="cancel-text">
        <DialogTitle id="cancel-title">Cancel this booking?</DialogTitle>
        <DialogContent>
          <DialogContentText id="cancel-text">The bike goes to the next rider.</DialogContentText>
        </DialogContent>
        <DialogActions>
          <Button onClick={close}>Keep it</Button>
          <Button onClick={close}>Give it up</Button>
        </DialogActions>
      </Dialog>
    </>
  );
}

function Export() {
  const [anchor, setAnchor] = useState(null);
  const close = () => setAnchor(null);
  return (
    <>
      <Button id="export" aria-haspopup="menu" aria-expanded={!!anchor} onClick={(e) => setAnchor(e.currentTarget)}>
        Export
      </Button>
      <Menu anchorEl={anchor} open={!!anchor} onClose={close} slotProps={{ list: { "aria-labelledby": "export" } }}>
        <MenuItem onClick={close}>To a calendar</MenuItem>
        <MenuItem onClick={close}>To a spreadsheet</MenuItem>
      </Menu>
    </>
  );
}

function Terms() {
  const [tab, setTab] = useState("Included");
  return (
    <div>
      <Tabs aria-label="Terms" value={tab} onChange={(_, value) => setTab(value)}>
        {Object.keys(TABS).map((name) => (
          <Tab key={name} value={name} label={name} id={`tab-${name}`} aria-controls={`panel-${name}`} />
        ))}
      </Tabs>
      {Object.entries(TABS).map(([name, text]) => (
        <Box key={name} role="tabpanel" id={`panel-${name}`} aria-labelledby={`tab-${name}`} hidden={name !== tab}
          tabIndex={0} sx={{ p: 2 }}>{text}</Box>
      ))}
      {Object.entries(QUESTIONS).map(([question, answer], index) => (
        <Accordion key={question}>
          <AccordionSummary id={`question-${index}`} aria-controls={`answer-${index}`}
            expandIcon={<SvgIcon><path d="M6 9h12l-6 7z" /></SvgIcon>}>{question}</AccordionSummary>
          <AccordionDetails>{answer}</AccordionDetails>
        </Accordion>
      ))}
    </div>
  );
}

function Stations() {
  const [filters, setFilters] = useState(["Open now", "Step-free"]);
  return (
    <>
      <Row>
        {filters.map((name) => (
          <Chip key={name} label={name} onDelete={() => setFilters(filters.filter((other) => other !== name))} />
        ))}
        <Chip label="Three stations" color="primary" variant="outlined" />
      </Row>
      <TableContainer component={Paper}>
        <Table size="small" aria-label="Free bikes by station">
          <TableHead><TableRow><TableCell>Station</TableCell><TableCell>Free bikes</TableCell></TableRow></TableHead>
          <TableBody>
            {STATIONS.map((name, index) => (
              <TableRow key={name}>
                <TableCell component="th" scope="row">{name}</TableCell>
                <TableCell>{4 + 3 * index}</TableCell>
              </TableRow>
            ))}
          </TableBody>
        </Table>
      </TableContainer>
      <Pagination count={5} color="primary" />
      <Card>
        <CardContent>
          <Typography variant="h6" component="h3">Season ticket</Typography>
          <Typography id="used" color="textSecondary">Share of rides used</Typography>
          <LinearProgress aria-labelledby="used" variant="determinate" value={40} />
        </CardContent>
        <CardActions><Button href="?view=renew">Renew the ticket</Button></CardActions>
      </Card>
    </>
  );
}

createRoot(document.getElementById("root")).render(
  <>
    <CssBaseline />
    <AppBar position="static">
      <Toolbar>
        <Typography variant="h6" component="span" sx={{ flexGrow: 1 }}>Spoke Hire</Typography>
        <Button color="inherit" href="?view=account">Account</Button>
      </Toolbar>
    </AppBar>
    <Container component="main" maxWidth="md" sx={{ py: 3 }}>
      <Stack spacing={3}>
        <Breadcrumbs aria-label="Breadcrumb">
          <Link href="?view=home">Home</Link>
          <Typography aria-current="page">Book a bike</Typography>
        </Breadcrumbs>
        <Typography variant="h4" component="h1">Book a bike</Typography>
        <Alert severity="info">
          The towpath is shut on Sunday. <Link color="inherit" href="?view=detour">See the detour</Link>.
        </Alert>
        <Booking />
        <Heading>Terms</Heading>
        <Terms />
        <Heading>Stations</Heading>
        <Stations />
      </Stack>
    </Container>
  </>,
);
