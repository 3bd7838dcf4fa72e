;;; fc-lsp.el --- Find code by what it does  -*- lexical-binding: t; -*-

;; Version: 0.1.0
;; Package-Requires: ((emacs "29.1"))
;; Keywords: matching, tools
;; SPDX-License-Identifier: MIT

;;; Commentary:

;; `fc-lsp-search', `fc-lsp-deep-search' and `fc-lsp-related' ask the
;; fc-lsp language server and offer its hits, best first, through
;; `completing-read'.  Each project gets a connection of its own, so
;; Eglot and lsp-mode keep their servers.  Where Consult is installed,
;; the search follows your typing and hits are previewed.

;;; Code:

(require 'cl-lib)
(require 'jsonrpc)
(require 'map)
(require 'project)
(require 'url-util)
(require 'xref)

(declare-function fc-lsp-consult-choose "fc-lsp-consult")
(declare-function fc-lsp-consult-search "fc-lsp-consult")

;;;; Options

(defgroup fc-lsp nil
  "Find code by what it does."
  :group 'tools
  :prefix "fc-lsp-")

(defcustom fc-lsp-command '("fc-lsp")
  "The server's program and its arguments.
Only the global value counts, so a project cannot choose the program."
  :type '(repeat string)
  :risky t)

(defcustom fc-lsp-limit 20
  "How many hits to ask for."
  :type 'natnum)

(defcustom fc-lsp-settings nil
  "Server settings, as a plist such as (:exclude [\"vendor\"]).
A change holds from the next search."
  :type 'plist)

(defcustom fc-lsp-use-consult t
  "Whether to search as you type, with a preview, if Consult is installed."
  :type 'boolean)

(defface fc-lsp-rank '((t :inherit shadow))
  "Face for the rank of a hit.")

(defface fc-lsp-title '((t :inherit font-lock-function-name-face))
  "Face for the name of the definition that holds a hit.")

(defface fc-lsp-match '((t :inherit match))
  "Face for the words of a hit's line that matched.")

(defface fc-lsp-deep '((t :inherit font-lock-keyword-face))
  "Face for the label of a hit that deep search found.")

(defface fc-lsp-path '((t :inherit shadow))
  "Face for the path and line of a hit.")

;;;; Text

(defun fc-lsp--uri (file)
  "Return the URI of FILE."
  (concat (if (string-prefix-p "/" file) "file://" "file:///")
          (mapconcat #'url-hexify-string (split-string (directory-file-name file) "/") "/")))

(defun fc-lsp--unicode (text)
  "Return TEXT without the raw bytes that JSON cannot hold."
  (replace-regexp-in-string "[^\0-\ud7ff\ue000-\U0010ffff]" "\ufffd" text t t))

(defun fc-lsp--printable (text)
  "Return TEXT as one line, without characters that control its display."
  (replace-regexp-in-string
   "[\0-\x1f\x7f\u0080-\u009f\u2028-\u202e\u2066-\u2069]" "\ufffd"
   (string-replace "\t" " " text) t t))

(defun fc-lsp--say (text)
  "Show TEXT in the echo area."
  (message "fc-lsp: %s" (fc-lsp--printable text)))

(defun fc-lsp--fail (text)
  "End the command with TEXT as its error."
  (user-error "%s" (concat "fc-lsp: " (fc-lsp--printable text))))

;;;; Connections

(defclass fc-lsp--connection (jsonrpc-process-connection)
  ((ready :initform nil :documentation "Whether it is initialized.")
   (settings :initform nil :documentation "The settings last sent.")
   (documents :initform nil
              :documentation "Alist of URI and the buffer state last sent."))
  :documentation "The connection to one project's server.")

(defvar fc-lsp--connections nil
  "Alist of project root and connection.")

(defvar fc-lsp--work nil
  "The servers' work in progress, newest first.
Each element is ((CONNECTION . TOKEN) TITLE MESSAGE).")

(defconst fc-lsp--stopped
  "The server stopped.  Search again to restart it, or run \"fc-lsp doctor\" in a shell"
  "What to say when a server dies.")

(defun fc-lsp--root ()
  "Return the root of the current project, or else the current folder."
  (when (file-remote-p default-directory)
    (fc-lsp--fail "Remote folders cannot be searched"))
  (let* ((project (project-current))
         (root (and project (project-root project))))
    (file-name-as-directory
     ;; A repository in the home folder holds dotfiles, and is not the project.
     (expand-file-name (if (and root (not (file-equal-p root "~"))) root default-directory)))))

(defun fc-lsp--wait (predicate)
  "Show progress until PREDICATE is true.  The user can quit."
  (let ((message-log-max nil) shown)
    (while (not (funcall predicate))
      (let ((activity (fc-lsp--activity)))
        (when (and activity (not (equal activity shown)))
          (fc-lsp--say (setq shown activity))))
      (accept-process-output nil 0.02))
    (when shown (message nil))))

(defun fc-lsp--error-text (connection failure)
  "Return words for FAILURE, the error of a request on CONNECTION."
  (if (jsonrpc-running-p connection) (plist-get failure :message) fc-lsp--stopped))

(defun fc-lsp--initialize (connection root)
  "Begin the handshake of CONNECTION for the folder ROOT."
  (setf (slot-value connection 'settings) (copy-tree fc-lsp-settings t))
  (jsonrpc-async-request
   connection :initialize
   `( :processId ,(emacs-pid)
      :clientInfo (:name "fc-lsp.el")
      :rootUri ,(fc-lsp--uri root)
      :initializationOptions (:fc-lsp ,fc-lsp-settings :workspaceSymbols :json-false)
      ;; In UTF-32 a column is a character, as in a buffer.
      :capabilities ( :general (:positionEncodings ["utf-32"])
                      :experimental
                      (:fc ( :rows t
                             :commands ( :fc.allowRemote "M-x fc-lsp-allow"
                                         :fc.reindex "M-x fc-lsp-reindex")))
                      :window ( :workDoneProgress t
                                :showMessage ,(make-hash-table))))
   :timeout nil
   :success-fn (lambda (result)
                 (jsonrpc-notify connection :initialized (make-hash-table))
                 (setf (slot-value connection 'ready)
                       (or (map-nested-elt result '(:capabilities :experimental :fc :rows))
                           'outdated)))))

(defun fc-lsp--start (root)
  "Start a server for the folder ROOT and return its connection."
  (let ((command (default-value 'fc-lsp-command))
        ;; In the project, "python -m fc_lsp" would import the project's files.
        (default-directory "~/")
        (name (format "fc-lsp %s" (abbreviate-file-name root))))
    (unless (executable-find (car command))
      (fc-lsp--fail
       (format "%S was not found.  Install it, or set fc-lsp-command" (car command))))
    (let ((connection
           (apply
            #'make-instance 'fc-lsp--connection
            :name name
            :request-dispatcher #'fc-lsp--on-request
            :notification-dispatcher #'fc-lsp--on-notification
            :on-shutdown #'fc-lsp--on-exit
            :process (lambda ()
                       (make-process
                        :name name :command command :noquery t
                        :connection-type 'pipe :coding 'utf-8-emacs-unix
                        :stderr (get-buffer-create (format "*%s stderr*" name))))
            ;; The log of messages would hold whole buffers.
            (if (slot-exists-p 'fc-lsp--connection '-events-buffer-config)
                '(:events-buffer-config (:size 0))
              '(:events-buffer-scrollback-size 0)))))
      (setf (alist-get root fc-lsp--connections nil nil #'equal) connection)
      (add-hook 'after-save-hook #'fc-lsp--after-save)
      (add-to-list 'mode-line-misc-info '(fc-lsp--work (:eval (fc-lsp--mode-line))))
      (fc-lsp--initialize connection root)
      connection)))

(defun fc-lsp--connect (root)
  "Return the connection for ROOT, started if need be and told of unsaved text."
  (let ((connection (cdr (assoc root fc-lsp--connections))))
    (unless (and connection (jsonrpc-running-p connection))
      (setq connection (fc-lsp--start root)))
    (fc-lsp--wait (lambda () (or (slot-value connection 'ready)
                                 (not (jsonrpc-running-p connection)))))
    (unless (jsonrpc-running-p connection)
      (fc-lsp--fail fc-lsp--stopped))
    (when (eq (slot-value connection 'ready) 'outdated)
      (fc-lsp--fail "The program is older than this package.  Update it, then run fc-lsp-shutdown"))
    (unless (equal fc-lsp-settings (slot-value connection 'settings))
      (setf (slot-value connection 'settings) (copy-tree fc-lsp-settings t))
      (jsonrpc-notify connection :workspace/didChangeConfiguration
                      `(:settings (:fc-lsp ,fc-lsp-settings))))
    (fc-lsp--sync connection root)
    connection))

(defun fc-lsp--on-exit (connection)
  "Forget CONNECTION, whose server has ended."
  (setq fc-lsp--work (cl-remove connection fc-lsp--work :key #'caar))
  (force-mode-line-update t)
  (when (rassq connection fc-lsp--connections)
    (setq fc-lsp--connections (rassq-delete-all connection fc-lsp--connections))
    (fc-lsp--say fc-lsp--stopped)))

(defun fc-lsp--call (method params)
  "Send METHOD with PARAMS to this project's server and return the result."
  (let ((connection (fc-lsp--connect (fc-lsp--root))) answer failure)
    (jsonrpc-async-request connection method params
                           :timeout nil
                           :success-fn (lambda (result) (setq answer (list result)))
                           :error-fn (lambda (err) (setq failure err)))
    (fc-lsp--wait (lambda () (or answer failure)))
    (when failure
      (fc-lsp--fail (fc-lsp--error-text connection failure)))
    (car answer)))

;;;; Unsaved text

(defconst fc-lsp--max-buffer-size 16000000
  "The most that the server's max_file_bytes can be set to.")

(defun fc-lsp--local-file ()
  "Return the name of the current buffer's file, unless that is remote."
  (let ((file (buffer-file-name (buffer-base-buffer))))
    (and file (not (file-remote-p file)) (expand-file-name file))))

(defun fc-lsp--document (root)
  "Return the URI of the current buffer's text, or nil if it is no document.
Code in a buffer without a file counts if it was begun in the folder ROOT."
  (cond ((fc-lsp--local-file) (fc-lsp--uri (fc-lsp--local-file)))
        ((and (derived-mode-p 'prog-mode)
              (not (file-remote-p default-directory))
              (not (string-match-p "\\`[ *]" (buffer-name)))
              (string-prefix-p root (expand-file-name default-directory)))
         (concat "untitled:" (url-hexify-string (buffer-name))))))

(defun fc-lsp--send-buffer (connection uri opened)
  "Send the current buffer's text as URI on CONNECTION.
OPENED says that the server already has a version of it."
  (let ((document `(:uri ,uri :version ,(buffer-chars-modified-tick)))
        (text (fc-lsp--unicode
               (save-restriction
                 (widen)
                 (buffer-substring-no-properties (point-min) (point-max))))))
    (if opened
        (jsonrpc-notify connection :textDocument/didChange
                        `(:textDocument ,document :contentChanges [(:text ,text)]))
      (jsonrpc-notify connection :textDocument/didOpen
                      `(:textDocument (,@document :languageId "" :text ,text))))))

(defun fc-lsp--sync (connection root)
  "Give CONNECTION for ROOT the text of modified buffers, and take back the rest."
  (let ((sent (slot-value connection 'documents)) unsaved)
    (dolist (buffer (buffer-list))
      (with-current-buffer buffer
        (when (and (buffer-modified-p) (not (buffer-base-buffer)) (fc-lsp--document root)
                   (<= (buffer-size) fc-lsp--max-buffer-size))
          (let* ((uri (fc-lsp--document root))
                 (document (list uri buffer (buffer-chars-modified-tick))))
            (push document unsaved)
            (unless (member document sent)
              (fc-lsp--send-buffer connection uri (assoc uri sent)))))))
    (pcase-dolist (`(,uri) sent)
      (unless (assoc uri unsaved)
        (jsonrpc-notify connection :textDocument/didClose `(:textDocument (:uri ,uri)))))
    (setf (slot-value connection 'documents) unsaved)))

(defun fc-lsp--after-save ()
  "Let the next search see this save without waiting for the file watcher."
  (when-let* ((file (fc-lsp--local-file)))
    (pcase-dolist (`(,_ . ,connection) fc-lsp--connections)
      (when (and (slot-value connection 'ready) (jsonrpc-running-p connection))
        (jsonrpc-notify connection :textDocument/didSave
                        `(:textDocument (:uri ,(fc-lsp--uri file))))))))

;;;; Searches

(cl-defstruct (fc-lsp--job (:constructor fc-lsp--make-job) (:copier nil))
  "One search.  Its RESULT may be the local hits of a deep search that goes on."
  root title query connection token result failure)

(defvar fc-lsp--running nil
  "The searches that have not ended.")

(defvar fc-lsp--last nil
  "The search that `fc-lsp-resume' and `fc-lsp-export' show.")

(defvar fc-lsp--choosing nil
  "(JOB . DEPTH) while the minibuffer at DEPTH offers the hits of JOB.")

(defvar fc-lsp--moved nil
  "Whether the user has moved into the hits on offer, which then hold still.")

(defvar fc-lsp--input ""
  "What was last typed at the hits on offer.")

(defvar fc-lsp--awaited nil
  "The search whose first answer a command is waiting for.")

(defun fc-lsp--hits (job)
  "Return the hits of JOB, best first."
  (append (plist-get (fc-lsp--job-result job) :hits) nil))

(defun fc-lsp--notices (result)
  "Return the notices of RESULT as one text, or nil."
  (let ((texts (mapcar (lambda (notice) (plist-get notice :message)) (plist-get result :notices)))
        (count (length (plist-get result :hits)))
        (total (or (plist-get result :total) 0)))
    (when (> total count) (push (format "%d of %d uses." count total) texts))
    (and texts (string-join texts " "))))

(defun fc-lsp--stop (job)
  "Cancel JOB if it is running."
  (when (memq job fc-lsp--running)
    (setq fc-lsp--running (delq job fc-lsp--running))
    (jsonrpc-notify (fc-lsp--job-connection job) :window/workDoneProgress/cancel
                    `(:token ,(fc-lsp--job-token job)))))

(defun fc-lsp--finish (job result failure)
  "End JOB with RESULT or the text FAILURE, taking the user nowhere."
  (when (memq job fc-lsp--running)
    (setq fc-lsp--running (delq job fc-lsp--running))
    (setf (fc-lsp--job-failure job) failure)
    (when result (setf (fc-lsp--job-result job) result))
    (cond
     ((eq job fc-lsp--awaited))
     ((and (equal fc-lsp--choosing (cons job (minibuffer-depth)))
           (minibufferp (window-buffer) t)
           (not fc-lsp--moved))
      (throw 'fc-lsp--outdated
             (with-current-buffer (window-buffer) (minibuffer-contents-no-properties))))
     (failure (fc-lsp--say failure))
     (t (setq fc-lsp--last job)
        (fc-lsp--say (format "Deep search ended.  %s shows its hits.  %s"
                             (substitute-command-keys "\\[fc-lsp-resume]")
                             (or (fc-lsp--notices (fc-lsp--job-result job)) "")))))))

(defun fc-lsp--run (root title method params)
  "In the folder ROOT, ask METHOD with PARAMS and offer the hits under TITLE."
  (let* ((connection (fc-lsp--connect root))
         (token (symbol-name (gensym "fc-lsp.el/")))
         (job (fc-lsp--make-job :root root :title title :query (plist-get params :query)
                                :connection connection :token token)))
    (push job fc-lsp--running)
    (jsonrpc-async-request
     connection method
     `(,@params :wait t :workDoneToken ,token
                :partialResultToken ,(concat token "/hits"))
     :timeout nil
     :success-fn (lambda (result) (fc-lsp--finish job result nil))
     ;; A server's death is reported from a sentinel, which must not be thrown out of.
     :error-fn (lambda (failure)
                 (run-at-time 0 nil #'fc-lsp--finish job nil
                              (fc-lsp--error-text connection failure))))
    (unwind-protect
        (let ((fc-lsp--awaited job))
          (fc-lsp--wait (lambda () (or (fc-lsp--job-result job) (fc-lsp--job-failure job)))))
      (unless (fc-lsp--job-result job) (fc-lsp--stop job)))
    (unless (fc-lsp--job-result job)
      (fc-lsp--fail (fc-lsp--job-failure job)))
    (fc-lsp--choose (setq fc-lsp--last job))))

(defun fc-lsp--query-params (query)
  "Return the params that search for QUERY.
Uses are not ranked, so the first few would not do."
  `(:query ,(fc-lsp--unicode query) :limit ,(unless (string-search "uses:" query) fc-lsp-limit)))

(defun fc-lsp--search (root query deep)
  "Search the folder ROOT for QUERY, also with the remote model if DEEP."
  (when (string-blank-p query) (fc-lsp--fail "Say what to look for"))
  (when deep (mapc #'fc-lsp--stop (copy-sequence fc-lsp--running)))
  (fc-lsp--run root query :fc/search
               `(,@(fc-lsp--query-params query) :mode ,(if deep "hybrid" "local"))))

;;;; What the server sends unasked

(defconst fc-lsp--quiet-token "fc-lsp.el/quiet/"
  "The start of the tokens of work that is too brief to show.")

(defun fc-lsp--activity ()
  "Return the newest work in progress as text, or nil."
  (pcase (car fc-lsp--work)
    (`(,_ ,title ,detail) (if detail (format "%s: %s" title detail) (concat title "...")))))

(defun fc-lsp--mode-line ()
  "Return the work in progress as a mode line construct."
  (format "[fc %s] " (string-replace "%" "%%" (fc-lsp--printable (fc-lsp--activity)))))

(defun fc-lsp--on-progress (connection token value)
  "Take VALUE, the progress or early hits that CONNECTION sent under TOKEN."
  (let ((key (cons connection token)))
    (pcase (plist-get value :kind)
      ("begin" (unless (string-prefix-p fc-lsp--quiet-token token)
                 (push (list key (plist-get value :title) nil) fc-lsp--work)))
      ("report" (when-let* ((work (assoc key fc-lsp--work)))
                  (setf (nth 2 work) (plist-get value :message))))
      ("end" (setq fc-lsp--work (assoc-delete-all key fc-lsp--work)))
      (_ (dolist (job fc-lsp--running)
           (when (equal token (concat (fc-lsp--job-token job) "/hits"))
             (setf (fc-lsp--job-result job) value))))))
  (force-mode-line-update t))

(defun fc-lsp--on-notification (connection method params)
  "Handle the notification METHOD with PARAMS from CONNECTION."
  (pcase method
    ('$/progress
     (fc-lsp--on-progress connection (plist-get params :token) (plist-get params :value)))
    ('window/showMessage
     (fc-lsp--say (string-remove-prefix "fc-lsp: " (plist-get params :message))))))

(defun fc-lsp--ask-consent (question)
  "Return non-nil if the user agrees to QUESTION.  Quitting means no."
  (let ((enable-recursive-minibuffers t)
        (max-mini-window-height 1.0))
    (condition-case nil
        (yes-or-no-p (string-fill (concat (fc-lsp--printable question) "  Allow?")
                                  (- (frame-width) 2)))
      (quit nil))))

(defun fc-lsp--on-request (_connection method params)
  "Answer the server's request METHOD with PARAMS."
  (pcase method
    ('window/workDoneProgress/create nil)
    ('window/showMessageRequest
     (and (fc-lsp--ask-consent (plist-get params :message)) '(:title "Allow")))
    (_ (jsonrpc-error :code -32601 :message "Method not found"))))

;;;; Hits

(cl-defstruct (fc-lsp--place (:constructor fc-lsp--make-place) (:copier nil))
  "A hit, which is also an xref location.  LINE counts from 1, COLUMN from 0."
  rank deep title code group path file buffer line column text)

(defun fc-lsp--places (job)
  "Return the hits of JOB as places, best first."
  (seq-map-indexed
   (lambda (hit index)
     (let ((start (map-nested-elt hit '(:selectionRange :start)))
           (uri (map-nested-elt hit '(:location :uri))))
       (fc-lsp--make-place
        :rank (1+ index)
        :deep (equal (plist-get hit :source) "remote")
        :title (map-nested-elt hit '(:row :title))
        :code (map-nested-elt hit '(:row :code))
        :group (map-nested-elt hit '(:row :group))
        :path (fc-lsp--printable (plist-get hit :shownPath))
        :buffer (and (string-prefix-p "untitled:" uri)
                     (decode-coding-string
                      (url-unhex-string (string-remove-prefix "untitled:" uri)) 'utf-8))
        :file (concat (fc-lsp--job-root job) (plist-get hit :path))
        :line (1+ (plist-get start :line))
        :column (plist-get start :character)
        :text (plist-get hit :line))))
   (fc-lsp--hits job)))

(defun fc-lsp--heading (place &optional room)
  "Return the title of PLACE, marked if deep search found it.
A method that is too wide for ROOM loses its class."
  (let ((mark (and (fc-lsp--place-deep place) (propertize "[deep] " 'face 'fc-lsp-deep)))
        (title (fc-lsp--place-title place)))
    (when (and room (> (string-width (concat mark title)) room))
      (setq title (replace-regexp-in-string "\\`.+\\.\\(.\\)" "…\\1" title t)))
    (concat mark (propertize title 'face 'fc-lsp-title))))

(defun fc-lsp--code (place)
  "Return the line of PLACE, with the words that matched marked."
  (apply #'concat
         (seq-map-indexed
          (lambda (piece index) (if (cl-oddp index) (propertize piece 'face 'fc-lsp-match) piece))
          (fc-lsp--place-code place))))

(defun fc-lsp--rows (job)
  "Return the hits of JOB as an alist of completion candidate and place."
  (let* ((places (fc-lsp--places job))
         (room (- (window-width (minibuffer-window)) 10))
         (where (lambda (place)
                  (format "%s:%d" (fc-lsp--place-path place) (fc-lsp--place-line place))))
         (widest (lambda (text-of share)
                   (min (round (* room share))
                        (apply #'max 0 (mapcar (lambda (place) (string-width (funcall text-of place)))
                                               places)))))
         (title-room (funcall widest #'fc-lsp--heading 0.25))
         (code-room (- room title-room (funcall widest where 0.4))))
    (mapcar (lambda (place)
              (let* ((path (funcall where place))
                     ;; A long path takes its room from the code.
                     (width (max 12 (min code-room (- room title-room (string-width path))))))
                (cons (concat
                       (propertize (format "%2d " (fc-lsp--place-rank place)) 'face 'fc-lsp-rank)
                       (truncate-string-to-width (fc-lsp--heading place title-room) title-room nil ?\s t)
                       "  "
                       (truncate-string-to-width (fc-lsp--code place) width nil ?\s t) "  "
                       (propertize path 'face 'fc-lsp-path))
                      place)))
            places)))

(defun fc-lsp--group (place)
  "Return the kind of use that PLACE is, or nil."
  (and place (fc-lsp--place-group place)))

(defun fc-lsp--grouping (rows)
  "Return the completion group function for ROWS, or nil if they have no kinds."
  (and (fc-lsp--group (cdar rows))
       (lambda (row transform) (if transform row (fc-lsp--group (cdr (assoc row rows)))))))

(defun fc-lsp--goto-nearest (text)
  "Go to the nearest line that is TEXT, if any: edits may have moved a kept hit."
  (let* ((case-fold-search nil)
         (pattern (concat "^" (regexp-quote text) "$"))
         (after (save-excursion (and (re-search-forward pattern nil t) (match-beginning 0))))
         (before (save-excursion (re-search-backward pattern nil t))))
    (goto-char (if (and before after (< (- (point) before) (- after (point))))
                   before
                 (or after before (point))))))

(defun fc-lsp--marker (place open)
  "Return a marker at PLACE.  OPEN gives the buffer of a file, or nil."
  (when-let* ((buffer (if (fc-lsp--place-buffer place)
                          (get-buffer (fc-lsp--place-buffer place))
                        (funcall open (fc-lsp--place-file place)))))
    (with-current-buffer buffer
      (save-excursion
        (save-restriction
          (widen)
          (goto-char (point-min))
          (forward-line (1- (fc-lsp--place-line place)))
          (fc-lsp--goto-nearest (fc-lsp--place-text place))
          (copy-marker (min (pos-eol) (+ (point) (fc-lsp--place-column place)))))))))

(cl-defmethod xref-location-marker ((place fc-lsp--place))
  "Visit the file of PLACE and return a marker at it."
  (or (fc-lsp--marker place #'find-file-noselect) (fc-lsp--fail "That buffer is gone")))

(cl-defmethod xref-location-group ((place fc-lsp--place))
  "Give PLACE a group of its own, since grouping by file would lose the order."
  (if (fc-lsp--group place)
      (format "%s in %s" (fc-lsp--group place) (fc-lsp--place-path place))
    (format "%d. %s" (fc-lsp--place-rank place) (fc-lsp--place-path place))))

(cl-defmethod xref-location-line ((place fc-lsp--place))
  "Return the line of PLACE."
  (fc-lsp--place-line place))

(defun fc-lsp--jump (place)
  "Go to PLACE, leaving a way back for `xref-go-back'."
  (let ((marker (xref-location-marker place)))
    (xref-push-marker-stack)
    (deactivate-mark)
    (pop-to-buffer-same-window (marker-buffer marker))
    (unless (<= (point-min) marker (point-max)) (widen))
    (goto-char marker)
    (run-hooks 'xref-after-jump-hook)))

;;;; Choosing a hit

(defvar fc-lsp-history nil
  "Earlier queries.")

(defvar-keymap fc-lsp-hits-map
  :doc "Keys added to the minibuffer while it offers hits."
  "C-c C-d" #'fc-lsp-go-deep
  "C-c C-e" #'fc-lsp-export
  "C-c C-k" #'fc-lsp-cancel
  "C-c C-s" #'fc-lsp-search-again)

(add-to-list 'completion-category-defaults '(fc-lsp-hit (styles substring)))

(defconst fc-lsp--consult-file
  (expand-file-name "fc-lsp-consult" (file-name-directory (or load-file-name buffer-file-name "")))
  "The file that joins fc-lsp to Consult.")

(defun fc-lsp--consult-p ()
  "Return non-nil if Consult is to be used, and load it."
  (and fc-lsp-use-consult
       (require 'consult nil t)
       (require 'fc-lsp-consult fc-lsp--consult-file)))

(defun fc-lsp--table (rows)
  "Return a completion table of ROWS, in their order."
  (lambda (text predicate action)
    (if (eq action 'metadata)
        `(metadata (category . fc-lsp-hit)
                   (group-function . ,(fc-lsp--grouping rows))
                   (display-sort-function . identity)
                   (cycle-sort-function . identity))
      (complete-with-action action rows text predicate))))

(defun fc-lsp--fold-lines (&rest _)
  "Show a query of many lines as one, so that the hits stay in view."
  (remove-overlays nil nil 'fc-lsp-fold t)
  (save-excursion
    (save-match-data
      (goto-char (minibuffer-prompt-end))
      (when (re-search-forward "\n\\(?:.*\n\\)*" nil t)
        (let ((fold (make-overlay (match-beginning 0) (match-end 0))))
          (overlay-put fold 'fc-lsp-fold t)
          (overlay-put fold 'display
                       (propertize (format " [%d lines] " (count-lines (point-min) (point-max)))
                                   'face 'shadow)))))))

(defun fc-lsp--prepare-input ()
  "Prepare the minibuffer for a query."
  (add-hook 'after-change-functions #'fc-lsp--fold-lines nil t)
  (fc-lsp--fold-lines))

(defun fc-lsp--prepare-list (rows-function)
  "Add our keys, and note any move among the rows that ROWS-FUNCTION gives.
Each front-end has its own keys for that, so any key counts but an edit."
  (use-local-map (make-composed-keymap fc-lsp-hits-map (current-local-map)))
  (setq-local completions-group t)
  (setq fc-lsp--moved nil fc-lsp--input (minibuffer-contents-no-properties))
  (let (pressed)
    (add-hook 'pre-command-hook (lambda () (setq pressed t)) nil t)
    (add-hook 'post-command-hook
              (lambda ()
                (let ((text (minibuffer-contents-no-properties)))
                  (setq fc-lsp--moved (and pressed (or (equal text fc-lsp--input)
                                                       (assoc text (funcall rows-function)))))
                  (unless fc-lsp--moved (setq fc-lsp--input text))))
              nil t)))

(defun fc-lsp--prepare-minibuffer (job rows)
  "Show ROWS, the hits of JOB, with what there is to say about them."
  (fc-lsp--prepare-list (lambda () rows))
  ;; Other front-ends set themselves up after this hook.
  (let ((minibuffer (current-buffer)))
    (run-at-time 0 nil (lambda ()
                         (when (eq minibuffer (window-buffer (active-minibuffer-window)))
                           (with-current-buffer minibuffer (fc-lsp--list-hits))))))
  (when-let* ((text (or (fc-lsp--job-failure job) (fc-lsp--notices (fc-lsp--job-result job)))))
    (run-at-time 0 nil #'fc-lsp--say text)))

(defun fc-lsp--list-hits ()
  "Show the candidates, unless a completion front-end does."
  (when (and (eq completing-read-function #'completing-read-default)
             (not (seq-some (lambda (mode) (and (boundp mode) (symbol-value mode)))
                            '(icomplete-mode vertico-mode))))
    (let ((completion-show-inline-help nil) (ring-bell-function #'ignore))
      (minibuffer-completion-help))))

(defun fc-lsp--read-place (job input)
  "Read one of the hits of JOB, starting from INPUT.
If JOB ends meanwhile, return what was typed instead."
  (let* ((rows (fc-lsp--rows job))
         (fc-lsp--choosing (cons job (1+ (minibuffer-depth))))
         (completion-ignore-case t)
         (completions-format 'one-column)
         (prompt (format "%s for %s: "
                         (if (memq job fc-lsp--running) "Local hits so far" "Hits")
                         (truncate-string-to-width
                          (fc-lsp--printable (string-clean-whitespace (fc-lsp--job-title job)))
                          40 nil nil t)))
         (consult (fc-lsp--consult-p))
         (choice (catch 'fc-lsp--outdated
                   (minibuffer-with-setup-hook
                       (:append (lambda () (fc-lsp--prepare-minibuffer job rows)))
                     (list (if consult
                               (fc-lsp-consult-choose prompt rows input)
                             (completing-read prompt (fc-lsp--table rows) nil t input t)))))))
    (cond ((consp choice) (cdr (or (assoc (car choice) rows) (car rows))))
          (t choice))))

(defun fc-lsp--choose (job)
  "Offer the hits of JOB and go to the chosen one."
  (let ((outcome ""))
    (while (and (stringp outcome) (fc-lsp--hits job))
      (setq outcome (catch 'fc-lsp--instead (fc-lsp--read-place job outcome))))
    (cond ((fc-lsp--place-p outcome) (fc-lsp--jump outcome))
          ((not (stringp outcome)) (funcall outcome))
          ((memq job fc-lsp--running) (fc-lsp--say "No local hits.  Deep search goes on."))
          (t (fc-lsp--say (concat "No hits.  " (fc-lsp--notices (fc-lsp--job-result job))))))))

(defun fc-lsp--with-last (action)
  "Call ACTION with the last search, after leaving the list of its hits."
  (let ((job (or (car fc-lsp--choosing) fc-lsp--last (fc-lsp--fail "There is no search yet"))))
    (if fc-lsp--choosing
        (throw 'fc-lsp--instead (lambda () (funcall action job)))
      (funcall action job))))

(defun fc-lsp--region ()
  "Return the text of the region with its lines, or nil."
  (and (use-region-p)
       (string-trim (buffer-substring-no-properties (region-beginning) (region-end)))))

(defun fc-lsp--suggestions ()
  "Return the last search's follow-up terms, and the symbol at point."
  (delq nil (append (and fc-lsp--last (plist-get (fc-lsp--job-result fc-lsp--last) :followUp))
                    (list (thing-at-point 'symbol t)))))

(defun fc-lsp--read-query (prompt &optional initial)
  "Read a query with PROMPT, starting from INITIAL or the region."
  (let ((initial (or initial (fc-lsp--region))) (suggestions (fc-lsp--suggestions)))
    (minibuffer-with-setup-hook #'fc-lsp--prepare-input
      (read-from-minibuffer prompt initial nil nil 'fc-lsp-history suggestions))))

(defun fc-lsp--prompt (root &optional initial)
  "Search the folder ROOT for what the user types, from INITIAL or the region."
  (if (fc-lsp--consult-p)
      (fc-lsp-consult-search root (or initial (fc-lsp--region)))
    (fc-lsp--search root (fc-lsp--read-query "Search: " initial) nil)))

;;;; Commands

;;;###autoload
(defun fc-lsp-search (&optional query)
  "Search this project for QUERY and go to one of the hits.
QUERY is a question, a name or a quoted text.  It may hold filters,
such as path:src, -path:tests, lang:go and in:docs.  Without it,
ask for one; with Consult, search as it is typed.

Among the hits, an empty input takes the best, and these keys work:
\\{fc-lsp-hits-map}"
  (interactive)
  (if query (fc-lsp--search (fc-lsp--root) query nil) (fc-lsp--prompt (fc-lsp--root))))

;;;###autoload
(defun fc-lsp-uses (name)
  "List the lines that hold NAME, by kind: the region, or the symbol at point.
With a prefix argument, ask for it."
  (interactive (let ((name (or (fc-lsp--region) (thing-at-point 'symbol t))))
                 (list (if (and name (not current-prefix-arg)) name (read-string "Uses of: " name)))))
  (fc-lsp--run (fc-lsp--root) (concat "uses of " name) :fc/uses `(:name ,(fc-lsp--unicode name))))

;;;###autoload
(defun fc-lsp-deep-search (query)
  "Search for QUERY as `fc-lsp-search' does, then let a remote model look too.
This sends code to that model, and asks before the first time.  The local
hits come at once.  Leaving them does not stop the search; `fc-lsp-cancel'
does."
  (interactive (list (fc-lsp--read-query "Deep search: ")))
  (fc-lsp--search (fc-lsp--root) query t))

;;;###autoload
(defun fc-lsp-related (start end)
  "Find code like that from START to END: the region, or the code at point."
  (interactive (if (use-region-p) (list (region-beginning) (region-end)) (list (point) (point))))
  (let ((uri (or (fc-lsp--document (fc-lsp--root))
                 (fc-lsp--fail "Related code needs a buffer with a file"))))
    (cl-flet ((position (point)
                (save-excursion
                  (goto-char point)
                  `( :line ,(1- (line-number-at-pos point t))
                     :character ,(- point (pos-bol))))))
      (fc-lsp--run (fc-lsp--root)
                   (format "code like %s:%d" (buffer-name) (line-number-at-pos start t))
                   :fc/related
                   `( :textDocument (:uri ,uri) :limit ,fc-lsp-limit
                      :range (:start ,(position start) :end ,(position end)))))))

(defun fc-lsp-resume ()
  "Offer the hits of the last search again."
  (interactive)
  (fc-lsp--with-last #'fc-lsp--choose))

(defun fc-lsp-export ()
  "Show the hits of the last search in an xref buffer, best first."
  (interactive)
  (fc-lsp--with-last
   (lambda (job)
     (unless (fc-lsp--hits job) (fc-lsp--fail "The last search has no hits"))
     (let ((default-directory (fc-lsp--job-root job)))
       (xref-show-xrefs
        (lambda ()
          (mapcar (lambda (place)
                    (xref-make (string-trim (concat (fc-lsp--heading place) "  " (fc-lsp--code place)))
                               place))
                  (fc-lsp--places job)))
        nil)))))

(defun fc-lsp-go-deep ()
  "Run a deep search on the last query."
  (interactive)
  (fc-lsp--with-last
   (lambda (job)
     (fc-lsp--search (fc-lsp--job-root job)
                     (or (fc-lsp--job-query job) (fc-lsp--read-query "Deep search: "))
                     t))))

(defun fc-lsp-search-again ()
  "Edit the last query, or take a follow-up term, and search again."
  (interactive)
  (fc-lsp--with-last
   (lambda (job)
     (fc-lsp--prompt (fc-lsp--job-root job) (fc-lsp--job-query job)))))

(defun fc-lsp-cancel ()
  "Cancel the running deep search."
  (interactive)
  (unless fc-lsp--running (fc-lsp--fail "No search is running"))
  (mapc #'fc-lsp--stop (copy-sequence fc-lsp--running))
  (fc-lsp--say "Cancelled."))

;;;###autoload
(defun fc-lsp-status ()
  "Say what is indexed, and why this buffer's file is or is not."
  (interactive)
  (let ((status (fc-lsp--call :fc/status (make-hash-table)))
        (file (fc-lsp--document (fc-lsp--root))))
    ;; The answer about a file waits for indexing to end.
    (when (and file (equal (plist-get status :state) "ready"))
      (setq status (fc-lsp--call :fc/status `(:uri ,file))))
    (message "%s" (mapconcat #'identity (plist-get status :sentences) "\n"))))

;;;###autoload
(defun fc-lsp-reindex ()
  "Index this project again."
  (interactive)
  (fc-lsp--call :workspace/executeCommand '(:command "fc.reindex"))
  (fc-lsp--say "Indexing again."))

;;;###autoload
(defun fc-lsp-allow ()
  "Say what deep search sends from this project, and ask for consent to it."
  (interactive)
  (fc-lsp--say (plist-get (fc-lsp--call :fc/consent (make-hash-table)) :message)))

;;;###autoload
(defun fc-lsp-revoke ()
  "Take back the consent to deep search in this project."
  (interactive)
  (fc-lsp--call :workspace/executeCommand '(:command "fc.revokeRemote"))
  (fc-lsp--say "Deep search will ask again before it sends anything."))

(defun fc-lsp-shutdown ()
  "Stop every server.  A search will start its project's again."
  (interactive)
  (setq fc-lsp--running nil)
  (while fc-lsp--connections
    (let ((connection (cdr (pop fc-lsp--connections))))
      (ignore-error jsonrpc-error
        (jsonrpc-request connection :shutdown (make-hash-table) :timeout 5))
      (jsonrpc-shutdown connection t)))
  (fc-lsp--say "Stopped."))

(provide 'fc-lsp)
;;; fc-lsp.el ends here
