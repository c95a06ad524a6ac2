from olaf_bringup.cli import main

raise SystemExit(main())
