import "bootstrap/dist/css/bootstrap.min.css";
import { Tooltip } from "bootstrap";

new Tooltip("#add-swimmer");
